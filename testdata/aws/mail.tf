resource "aws_ses_configuration_set" "main" {
  name = "main"
}

resource "aws_ses_template" "main" {
  name    = "main"
  subject = "main"
  text    = "main"
}

resource "aws_ses_receipt_rule_set" "main" {
  rule_set_name = "main"
}

resource "aws_ses_domain_identity" "main" {
  domain = "main.example.com"
}
