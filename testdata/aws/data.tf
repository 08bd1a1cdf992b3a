resource "aws_dynamodb_table" "main" {
  name         = "main"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_kinesis_stream" "main" {
  name        = "main"
  shard_count = 1
}

resource "aws_backup_vault" "main" {
  name = "main"
}

resource "aws_glue_catalog_database" "main" {
  name = "main"
}

resource "aws_glue_catalog_table" "main" {
  database_name = aws_glue_catalog_database.main.name
  name          = "main"
}

resource "aws_glue_registry" "main" {
  registry_name = "main"
}

resource "aws_glue_workflow" "main" {
  name = "main"
}

resource "aws_db_parameter_group" "main" {
  name   = "main"
  family = "postgres16"
}

resource "aws_rds_cluster_parameter_group" "main" {
  name   = "main"
  family = "aurora-postgresql16"
}

resource "aws_db_option_group" "main" {
  name                 = "main"
  engine_name          = "mysql"
  major_engine_version = "8.0"
}

resource "aws_ssm_parameter" "main" {
  name  = "main"
  type  = "String"
  value = "main"
}

resource "aws_ssm_document" "main" {
  name          = "main"
  document_type = "Command"
  content = jsonencode({
    schemaVersion = "2.2"
    description   = "main"
    mainSteps     = [{ action = "aws:runShellScript", name = "main", inputs = { runCommand = ["true"] } }]
  })
}
