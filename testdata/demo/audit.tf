# The name is spelled differently, but main.tf has this bucket already.
resource "aws_s3_bucket" "audit" {
  bucket        = format("acme-%s-logs", var.environment)
  force_destroy = true
}
