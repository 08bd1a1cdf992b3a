resource "aws_sns_topic" "main" {
  name = "main"
}

resource "aws_sqs_queue" "main" {
  name = "main"
}

resource "aws_sns_topic_policy" "main" {
  arn    = aws_sns_topic.main.arn
  policy = local.allow
}

resource "aws_cloudwatch_event_bus" "main" {
  name = "main"
}

resource "aws_cloudwatch_event_rule" "main" {
  name          = "main"
  event_pattern = jsonencode({ source = ["main"] })
}

resource "aws_cloudwatch_event_target" "main" {
  rule      = aws_cloudwatch_event_rule.main.name
  target_id = "main"
  arn       = aws_sns_topic.main.arn
}

resource "aws_cloudwatch_event_archive" "main" {
  name             = "main"
  event_source_arn = aws_cloudwatch_event_bus.main.arn
}

resource "aws_scheduler_schedule_group" "main" {
  name = "main"
}

resource "aws_scheduler_schedule" "main" {
  name                = "main"
  schedule_expression = "rate(1 day)"
  flexible_time_window {
    mode = "OFF"
  }
  target {
    arn      = aws_sns_topic.main.arn
    role_arn = aws_iam_role.main.arn
  }
}
