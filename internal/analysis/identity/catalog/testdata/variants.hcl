# Other values for the "main" blocks, by type.
# An argument in the catalogue's key gives a copy named other_ARG that differs in it; null if it cannot vary alone, or not on the mock.
# Any other argument is set in all copies, and in the twin, whose key is equal.

aws_iam_role {
  name = "other"
  path = "/other/"
}

aws_iam_user {
  name = "other"
  path = "/other/"
}

aws_iam_group {
  name = "other"
  path = "/other/"
}

aws_iam_policy {
  name   = "other"
  policy = local.deny
}

aws_iam_instance_profile {
  name = "other"
  path = "/other/"
}

aws_iam_role_policy {
  role   = aws_iam_role.other_name.name
  name   = "other"
  policy = local.deny
}

aws_iam_user_policy {
  user   = aws_iam_user.other_name.name
  name   = "other"
  policy = local.deny
}

aws_iam_group_policy {
  group  = aws_iam_group.other_name.name
  name   = "other"
  policy = local.deny
}

aws_iam_role_policy_attachment {
  role       = aws_iam_role.other_name.name
  policy_arn = aws_iam_policy.other_name.arn
}

aws_iam_user_policy_attachment {
  user       = aws_iam_user.other_name.name
  policy_arn = aws_iam_policy.other_name.arn
}

aws_iam_group_policy_attachment {
  group      = aws_iam_group.other_name.name
  policy_arn = aws_iam_policy.other_name.arn
}

aws_iam_account_password_policy {
  minimum_password_length = 20
}

aws_iam_openid_connect_provider {
  url            = "https://other.example.com"
  client_id_list = ["other"]
}

aws_sns_topic {
  name = "other"
}

aws_sqs_queue {
  name = "other"
}

aws_sns_topic_policy {
  arn    = aws_sns_topic.other_name.arn
  policy = local.deny
}

aws_sns_topic_subscription {
  topic_arn = aws_sns_topic.other_name.arn
  protocol  = null
  endpoint  = "arn:aws:sqs:eu-west-1:123456789012:other"
}

aws_cloudwatch_event_bus {
  name = "other"
}

aws_cloudwatch_event_rule {
  event_bus_name = aws_cloudwatch_event_bus.main.name
  name           = "other"
  description    = "other"
}

aws_cloudwatch_event_target {
  event_bus_name = aws_cloudwatch_event_rule.other_event_bus_name.event_bus_name
  rule           = aws_cloudwatch_event_rule.other_name.name
  target_id      = "other"
  arn            = aws_sns_topic.other_name.arn
}

aws_cloudwatch_event_archive {
  name = "other"
}

aws_scheduler_schedule {
  group_name          = aws_scheduler_schedule_group.main.name
  name                = "other"
  schedule_expression = "rate(2 days)"
}

aws_cloudwatch_log_group {
  name              = "other"
  retention_in_days = 7
}

aws_cloudwatch_log_stream {
  log_group_name = aws_cloudwatch_log_group.other_name.name
  name           = "other"
}

aws_cloudwatch_log_resource_policy {
  policy_name     = "other"
  resource_arn    = null
  policy_document = local.deny
}

aws_ecr_repository {
  name = "other"
}

aws_ecr_repository_policy {
  repository = aws_ecr_repository.other_name.name
  policy     = local.deny
}

aws_ecr_lifecycle_policy {
  repository = aws_ecr_repository.other_name.name
  policy     = replace(aws_ecr_lifecycle_policy.main.policy, "10", "20")
}

aws_ecs_cluster {
  name = "other"
}

aws_ebs_encryption_by_default {
  enabled = false
}

aws_resourcegroups_group {
  name = "other"
}

aws_dynamodb_table {
  name = "other"
}

aws_kinesis_stream {
  name        = "other"
  shard_count = 2
}

aws_backup_vault {
  name = "other"
}

aws_glue_catalog_database {
  catalog_id = null
  name       = "other"
}

aws_glue_catalog_table {
  catalog_id    = null
  database_name = aws_glue_catalog_database.other_name.name
  name          = "other"
}

aws_glue_registry {
  registry_name = "other"
}

aws_db_parameter_group {
  name   = "other"
  family = "postgres17"
}

aws_rds_cluster_parameter_group {
  name = "other"
}

aws_db_option_group {
  name = "other"
}

aws_ssm_parameter {
  name  = "other"
  value = "other"
}

aws_ssm_document {
  name = "other"
}

aws_ses_configuration_set {
  name = "other"
}

aws_ses_template {
  name    = "other"
  subject = "other"
}

aws_ses_receipt_rule_set {
  rule_set_name = "other"
}

aws_ses_domain_identity {
  domain = "other.example.com"
}

aws_vpc {}

aws_route_table {}

aws_kms_key {}

aws_route53_zone {}

aws_subnet {
  vpc_id     = aws_vpc.other.id
  cidr_block = "10.0.2.0/24"
}

aws_route {
  route_table_id              = aws_route_table.other.id
  destination_cidr_block      = "10.9.0.0/16"
  destination_ipv6_cidr_block = "::/0"
  destination_prefix_list_id  = aws_ec2_managed_prefix_list.other.id
}

aws_security_group {
  vpc_id      = aws_vpc.other.id
  name        = "other"
  description = "other"
}

aws_security_group_rule {
  security_group_id        = aws_security_group.other_name.id
  type                     = "egress"
  protocol                 = "udp"
  from_port                = 11
  to_port                  = 21
  cidr_blocks              = ["10.2.0.0/16"]
  ipv6_cidr_blocks         = null
  prefix_list_ids          = null
  source_security_group_id = null
  self                     = null
  description              = "other"
}

aws_vpc_security_group_ingress_rule {
  security_group_id            = aws_security_group.other_name.id
  ip_protocol                  = "udp"
  from_port                    = 31
  to_port                      = 41
  cidr_ipv4                    = "10.2.0.0/16"
  cidr_ipv6                    = "fd00::/8"
  prefix_list_id               = null
  referenced_security_group_id = null
  description                  = "other"
}

aws_vpc_security_group_egress_rule {
  security_group_id            = aws_security_group.other_name.id
  ip_protocol                  = "udp"
  from_port                    = 31
  to_port                      = 41
  cidr_ipv4                    = "10.2.0.0/16"
  cidr_ipv6                    = "fd00::/8"
  prefix_list_id               = null
  referenced_security_group_id = null
  description                  = "other"
}

aws_launch_template {
  name = "other"
}

aws_lb_target_group {
  name = "other"
}

aws_kms_alias {
  name = "alias/other"
}

aws_secretsmanager_secret {
  name = "other"
}

aws_route53_record {
  zone_id        = aws_route53_zone.other.zone_id
  name           = "other.example.com"
  type           = "CNAME"
  set_identifier = null
}
