# A root for the moto mock. Its module has each AWS type that import --if-exists supports.
provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
}

variable "name" {
  default = "main"
}

variable "teams" {
  default = ["red", "blue"]
}

variable "enabled" {
  default = true
}

data "aws_subnets" "default" {}

resource "aws_launch_template" "main" {
  image_id      = "ami-12345678"
  instance_type = "t3.micro"
}

module "wanted" {
  source   = "./wanted"
  name     = var.name
  teams    = var.teams
  enabled  = var.enabled
  subnets  = slice(sort(data.aws_subnets.default.ids), 0, 2)
  template = aws_launch_template.main.id
}
