variable "name" {}
variable "teams" {}
variable "enabled" {}
variable "subnets" {}
variable "template" {}

resource "aws_iam_role" "main" {
  name = var.name
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "lambda.amazonaws.com" } }]
  })
}

resource "aws_iam_user" "by_team" {
  for_each = toset(var.teams)
  name     = "${each.key}-${var.name}"
}

resource "aws_iam_user" "counted" {
  count = var.enabled ? 2 : 0
  name  = "${count.index}-${var.name}"
}

resource "aws_cloudwatch_log_group" "far" {
  name   = var.name
  region = "eu-north-1"
}

resource "aws_cloudwatch_event_bus" "main" {
  count = var.enabled ? 1 : 0
  name  = var.name
}

resource "aws_ecr_repository" "keyed" {
  for_each = toset(["a", "b"])
  name     = "${each.key}/${var.name}"
}

resource "aws_ecs_cluster" "main" {
  name = var.name
}

resource "aws_sqs_queue" "main" {
  name = var.name
}

resource "aws_secretsmanager_secret" "main" {
  name = "app-key/${var.name}"
}

resource "aws_dynamodb_table" "main" {
  name         = var.name
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_lambda_function" "main" {
  function_name = var.name
  role          = aws_iam_role.main.arn
  package_type  = "Image"
  image_uri     = "example.com/main:1"
}

resource "aws_eks_cluster" "main" {
  name     = var.name
  role_arn = aws_iam_role.main.arn
  vpc_config {
    subnet_ids = var.subnets
  }
}

resource "aws_db_instance" "main" {
  identifier          = var.name
  engine              = "postgres"
  instance_class      = "db.t3.micro"
  allocated_storage   = 20
  username            = "main"
  password            = "not-a-secret"
  skip_final_snapshot = true
}

resource "aws_rds_cluster" "main" {
  cluster_identifier  = var.name
  engine              = "aurora-postgresql"
  master_username     = "main"
  master_password     = "not-a-secret"
  skip_final_snapshot = true
}

resource "aws_lb" "main" {
  name    = var.name
  subnets = var.subnets
}

resource "aws_alb" "main" {
  name    = "old-${var.name}"
  subnets = var.subnets
}

resource "aws_autoscaling_group" "main" {
  name                = var.name
  min_size            = 0
  max_size            = 0
  vpc_zone_identifier = var.subnets
  launch_template {
    id = var.template
  }
}
