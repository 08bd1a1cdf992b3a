locals {
  prefix    = "acme-${var.environment}"
  engineers = ["amara", "bruno", "chen"]
}

# Take "amara" off the list, and the others move up one place.
resource "aws_iam_user" "engineer" {
  count = length(local.engineers)
  name  = local.engineers[count.index]
}

resource "aws_iam_access_key" "engineer" {
  count = length(local.engineers)
  user  = aws_iam_user.engineer[count.index].name
}

resource "aws_s3_bucket" "logs" {
  bucket = "${local.prefix}-logs"
}

output "engineer_arns" {
  value = aws_iam_user.engineer[*].arn
}
