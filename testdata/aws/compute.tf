resource "aws_ecr_repository" "main" {
  name = "main"
}

resource "aws_ecr_repository_policy" "main" {
  repository = aws_ecr_repository.main.name
  policy     = local.allow
}

resource "aws_ecr_lifecycle_policy" "main" {
  repository = aws_ecr_repository.main.name
  policy = jsonencode({
    rules = [{
      rulePriority = 1
      selection    = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = 10 }
      action       = { type = "expire" }
    }]
  })
}

resource "aws_ecs_cluster" "main" {
  name = "main"
}

resource "aws_ebs_encryption_by_default" "main" {
  enabled = true
}

resource "aws_resourcegroups_group" "main" {
  name = "main"
  resource_query {
    query = jsonencode({ ResourceTypeFilters = ["AWS::EC2::Instance"], TagFilters = [{ Key = "a", Values = ["b"] }] })
  }
}

resource "aws_sfn_activity" "main" {
  name = "main"
}
