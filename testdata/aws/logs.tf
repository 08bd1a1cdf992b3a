resource "aws_cloudwatch_log_group" "main" {
  name = "main"
}

resource "aws_cloudwatch_log_stream" "main" {
  log_group_name = aws_cloudwatch_log_group.main.name
  name           = "main"
}

resource "aws_cloudwatch_log_metric_filter" "main" {
  log_group_name = aws_cloudwatch_log_group.main.name
  name           = "main"
  pattern        = "main"
  metric_transformation {
    name      = "main"
    namespace = "main"
    value     = "1"
  }
}

resource "aws_cloudwatch_log_resource_policy" "main" {
  policy_name     = "main"
  policy_document = local.allow
}
