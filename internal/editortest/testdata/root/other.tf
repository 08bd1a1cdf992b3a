variable "stage" {
  default = "dev"
}

resource "local_file" "copy" {
  filename = format("%s-%s.txt", var.stage, terraform.workspace)
  content  = "shared"
}

locals {
  twins = ["a", "a"]
}

# No key tells these apart, so the conversion is refused.
resource "terraform_data" "twin" {
  count = length(local.twins)
  input = local.twins[count.index]
}
