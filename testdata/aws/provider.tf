# A root for the moto mock, with one block named "main" for each type.
# Every block here can be imported by the catalogue's template without being replaced.
provider "aws" {
  region                  = "eu-west-1"
  skip_metadata_api_check = true
}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
  allow = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sqs:SendMessage", Resource = "*" }]
  })
}
