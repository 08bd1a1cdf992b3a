# How people write common AWS types, as far as the mock keeps what it is given. local.hcl explains the notation.

data "aws_region" {
  READS = pick(region)
}

data "aws_caller_identity" {
  READS = pick(account_id)
}

resource "aws_sqs_queue" {
  READS                      = pick(arn, name, id)
  name                       = NAME
  delay_seconds              = pick(null, 0, 30)
  visibility_timeout_seconds = pick(null, 30, 120)
  message_retention_seconds  = pick(null, 345600, 86400)
  tags                       = pick(null, MAP)
}

resource "aws_sns_topic" {
  READS        = pick(arn, name, id)
  name         = pick(NAME, NAME, null)
  display_name = pick(null, "Events", "Alerts")
  tags         = pick(null, MAP)
}

resource "aws_sns_topic_subscription" {
  SINGLE               = true
  topic_arn            = aws_sns_topic.OWN.arn
  protocol             = "sqs"
  endpoint             = pick("arn:aws:sqs:eu-west-1:123456789012:inbox", aws_sqs_queue.ANY.arn)
  raw_message_delivery = pick(null, false, true)
  filter_policy        = pick(null, jsonencode({ kind = ["order"] }), "{ \"kind\": [\"order\"] }", jsonencode({ kind = ["refund"] }))
}

resource "aws_dynamodb_table" {
  READS                       = pick(arn, name, id)
  IMPORT                      = name
  SHARED_KEY                  = pick("id", "pk")
  name                        = NAME
  billing_mode                = "PAY_PER_REQUEST"
  hash_key                    = SHARED_KEY
  range_key                   = "at"
  deletion_protection_enabled = pick(null, false, true)
  tags                        = pick(null, MAP)
  attribute {
    name = SHARED_KEY
    type = pick("S", "N")
  }
  attribute {
    name = "at"
    type = "N"
  }
  point_in_time_recovery {
    OPTIONAL = true
    enabled  = pick(true, false)
  }
  ttl {
    OPTIONAL       = true
    attribute_name = pick("expires", "ttl")
    enabled        = true
  }
}

resource "aws_ssm_parameter" {
  READS       = pick(arn, name)
  name        = "/app/${NAME}"
  type        = pick("String", "SecureString")
  value       = pick(TEXT, DOCUMENT)
  description = pick(null, TEXT)
  tier        = pick(null, "Standard")
  tags        = pick(null, MAP)
}

resource "aws_secretsmanager_secret" {
  READS                   = pick(arn, name, id)
  name                    = NAME
  description             = pick(null, TEXT)
  recovery_window_in_days = pick(null, 30, 7)
  tags                    = pick(null, MAP)
}

resource "aws_secretsmanager_secret_version" {
  SINGLE        = true
  secret_id     = aws_secretsmanager_secret.OWN.id
  secret_string = pick(TEXT, DOCUMENT)
}

resource "aws_kms_key" {
  READS                   = pick(arn, key_id)
  description             = pick(null, TEXT)
  deletion_window_in_days = pick(null, 7, 30)
  key_usage               = pick(null, "ENCRYPT_DECRYPT")
  multi_region            = pick(null, false, true)
  is_enabled              = pick(null, true)
  tags                    = pick(null, MAP)
}

resource "aws_kms_alias" {
  READS         = pick(arn, name)
  name          = "alias/${NAME}"
  target_key_id = pick(aws_kms_key.ANY.key_id, aws_kms_key.OWN.key_id)
}

resource "aws_iam_role" {
  READS                = pick(arn, name, id)
  IMPORT               = name
  name                 = NAME
  path                 = pick(null, "/", "/service/")
  description          = pick(null, "Runs jobs", "Runs the shop")
  max_session_duration = pick(null, 3600, 7200)
  assume_role_policy   = TRUST
  tags                 = pick(null, MAP)
}

resource "aws_iam_policy" {
  READS       = pick(arn, name)
  name        = NAME
  path        = pick(null, "/", "/team/")
  description = pick(null, TEXT)
  policy      = POLICY
  tags        = pick(null, MAP)
}

resource "aws_iam_role_policy" {
  name   = NAME
  role   = pick(aws_iam_role.ANY.id, aws_iam_role.ANY.name)
  policy = POLICY
}

resource "aws_iam_role_policy_attachment" {
  SINGLE     = true
  role       = aws_iam_role.ANY.name
  policy_arn = pick(aws_iam_policy.OWN.arn, aws_iam_policy.OWN.arn)
}

resource "aws_iam_instance_profile" {
  READS = pick(arn, name)
  name  = NAME
  path  = pick(null, "/", "/hosts/")
  role  = pick(null, aws_iam_role.ANY.name)
}

resource "aws_iam_user" {
  READS         = pick(arn, name, unique_id)
  IMPORT        = name
  name          = NAME
  path          = pick(null, "/", "/people/")
  force_destroy = pick(null, false, true)
  tags          = pick(null, MAP)
}

resource "aws_iam_user_policy" {
  name   = NAME
  user   = aws_iam_user.ANY.name
  policy = POLICY
}

resource "aws_iam_group" {
  READS = pick(arn, name)
  name  = NAME
  path  = pick(null, "/", "/teams/")
}

resource "aws_cloudwatch_log_group" {
  READS             = pick(arn, name)
  IMPORT            = name
  name              = "/app/${NAME}"
  retention_in_days = pick(null, 0, 7, 30)
  skip_destroy      = pick(null, false, true)
  kms_key_id        = pick(null, null, aws_kms_key.ANY.arn)
  tags              = pick(null, MAP)
}

resource "aws_cloudwatch_log_stream" {
  READS          = pick(name)
  name           = NAME
  log_group_name = pick(aws_cloudwatch_log_group.ANY.name, aws_cloudwatch_log_group.OWN.name)
}

resource "aws_cloudwatch_event_rule" {
  READS               = pick(arn, name)
  name                = NAME
  description         = pick(null, TEXT)
  schedule_expression = pick("rate(5 minutes)", "rate(1 hour)")
  state               = pick(null, "ENABLED", "DISABLED")
  tags                = pick(null, MAP)
}

resource "aws_cloudwatch_event_target" {
  rule      = aws_cloudwatch_event_rule.ANY.name
  target_id = NAME
  arn       = pick(aws_sns_topic.ANY.arn, aws_cloudwatch_log_group.ANY.arn)
  input     = pick(null, jsonencode({ job = TEXT }))
}

resource "aws_vpc" {
  READS                = pick(id, arn, cidr_block)
  cidr_block           = pick("10.0.0.0/16", "10.1.0.0/16")
  enable_dns_support   = pick(null, true, false)
  enable_dns_hostnames = pick(null, false, true)
  instance_tenancy     = pick(null, "default", "dedicated")
  tags                 = pick(null, MAP)
}

resource "aws_subnet" {
  READS                   = pick(id, arn)
  SINGLE                  = true
  SHARED_BITS             = pick(8, 9)
  vpc_id                  = aws_vpc.OWN.id
  cidr_block              = cidrsubnet(aws_vpc.LAST.cidr_block, SHARED_BITS, SERIAL)
  availability_zone       = pick(null, "eu-west-1a", "eu-west-1b")
  map_public_ip_on_launch = pick(null, false, true)
  tags                    = pick(null, MAP)
}

resource "aws_security_group" {
  READS       = pick(id, arn, name)
  name        = NAME
  description = pick(null, "Managed by Terraform", "Web servers")
  vpc_id      = aws_vpc.ANY.id
  tags        = pick(null, MAP)
  ingress {
    OPTIONAL    = true
    from_port   = 22
    to_port     = pick(22, 23)
    protocol    = "tcp"
    cidr_blocks = pick(["10.0.0.0/8"], ["10.0.0.0/8", "172.16.0.0/12"])
    description = pick(null, "SSH")
  }
  dynamic "ingress" {
    for_each = pick([443], [80, 443], [443, 80])
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["0.0.0.0/0"]
    }
  }
  egress {
    OPTIONAL    = true
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = pick(["0.0.0.0/0"], ["10.0.0.0/8"])
  }
}

resource "aws_internet_gateway" {
  READS  = pick(id)
  SINGLE = true
  vpc_id = aws_vpc.OWN.id
  tags   = pick(null, MAP)
}

resource "aws_route_table" {
  READS  = pick(id)
  SINGLE = true
  vpc_id = aws_internet_gateway.OWN.vpc_id
  SHARED = aws_internet_gateway.LAST.id
  tags   = pick(null, MAP)
  route {
    OPTIONAL   = true
    cidr_block = pick("0.0.0.0/0", "192.168.0.0/16")
    gateway_id = SHARED
  }
  route {
    OPTIONAL   = true
    cidr_block = "172.16.0.0/12"
    gateway_id = SHARED
  }
}

resource "aws_network_acl" {
  READS  = pick(id)
  vpc_id = aws_vpc.ANY.id
  tags   = pick(null, MAP)
  ingress {
    rule_no    = pick(100, 110)
    action     = pick("allow", "deny")
    protocol   = pick("tcp", "6")
    cidr_block = "10.0.0.0/8"
    from_port  = 443
    to_port    = 443
  }
  ingress {
    OPTIONAL   = true
    rule_no    = 200
    action     = "allow"
    protocol   = "udp"
    cidr_block = pick("10.0.0.0/8", "0.0.0.0/0")
    from_port  = 53
    to_port    = 53
  }
}

resource "aws_eip" {
  READS  = pick(id, public_ip)
  domain = pick(null, "vpc")
  tags   = pick(null, MAP)
}

resource "aws_ebs_volume" {
  READS             = pick(id, arn)
  availability_zone = pick("eu-west-1a", "eu-west-1b")
  size              = pick(20, 40, 80)
  type              = pick(null, "gp2", "standard")
  encrypted         = pick(null, false, true)
  final_snapshot    = pick(null, false, true)
  tags              = pick(null, MAP)
}

resource "aws_launch_template" {
  OWN_TAGS      = true
  READS         = pick(id, name, latest_version)
  name          = NAME
  instance_type = pick("t3.micro", "t3.large")
  user_data     = pick(null, base64encode(DOCUMENT))
  block_device_mappings {
    OPTIONAL    = true
    device_name = "/dev/sda1"
    ebs {
      volume_size = pick(20, 50)
    }
  }
  block_device_mappings {
    OPTIONAL    = true
    device_name = pick("/dev/sdb", "/dev/sdc")
    ebs {
      volume_size = 100
    }
  }
  monitoring {
    OPTIONAL = true
    enabled  = true
  }
}

resource "aws_lb_target_group" {
  READS                = pick(arn, name)
  port                 = pick(80, 8080)
  protocol             = pick("HTTP", "HTTPS")
  vpc_id               = aws_vpc.ANY.id
  target_type          = pick(null, "instance", "ip")
  deregistration_delay = pick(null, 300, 30)
  tags                 = pick(null, MAP)
  health_check {
    OPTIONAL = true
    path     = pick("/", "/health")
    interval = pick(null, 30, 60)
  }
}

resource "aws_ecr_repository" {
  READS                = pick(arn, name, repository_url)
  IMPORT               = name
  name                 = NAME
  image_tag_mutability = pick(null, "MUTABLE", "IMMUTABLE")
  force_delete         = pick(null, false, true)
  tags                 = pick(null, MAP)
  image_scanning_configuration {
    OPTIONAL     = true
    scan_on_push = pick(true, false)
  }
  encryption_configuration {
    OPTIONAL        = true
    encryption_type = pick("AES256", "KMS")
  }
}

resource "aws_ecr_lifecycle_policy" {
  SINGLE      = true
  SHARED_KEEP = pick(10, 30)
  repository  = aws_ecr_repository.OWN.name
  policy = jsonencode({
    rules = [{ rulePriority = 1, selection = { tagStatus = "any", countType = "imageCountMoreThan", countNumber = SHARED_KEEP }, action = { type = "expire" } }]
  })
}

resource "aws_ecs_cluster" {
  READS = pick(arn, name, id)
  name  = NAME
  tags  = pick(null, MAP)
  setting {
    OPTIONAL = true
    name     = "containerInsights"
    value    = pick("enabled", "disabled")
  }
}

resource "aws_ecs_task_definition" {
  READS                 = pick(arn, family, revision)
  SHARED_IMAGE          = pick("app:1", "app:2")
  family                = NAME
  cpu                   = pick(null, 256, 512)
  task_role_arn         = pick(null, aws_iam_role.ANY.arn)
  skip_destroy          = pick(null, false, true)
  container_definitions = jsonencode([{ name = "app", image = SHARED_IMAGE, memory = 128, essential = true }])
  tags                  = pick(null, MAP)
}

resource "aws_kinesis_stream" {
  OWN_TAGS         = true
  READS            = pick(arn, name)
  name             = NAME
  shard_count      = pick(1, 2)
  retention_period = pick(null, 24, 48)
  tags             = pick(null, MAP)
}

resource "aws_route53_zone" {
  READS         = pick(zone_id, name)
  name          = "${NAME}.example.com"
  comment       = pick(null, "Managed by Terraform", "Public")
  force_destroy = pick(null, false, true)
  tags          = pick(null, MAP)
}

resource "aws_route53_record" {
  READS   = pick(fqdn)
  zone_id = aws_route53_zone.ANY.zone_id
  name    = NAME
  type    = "A"
  ttl     = pick(60, 300)
  records = pick(["192.0.2.1"], ["192.0.2.1", "192.0.2.2"], ["192.0.2.2", "192.0.2.1"], [aws_eip.ANY.public_ip])
}

resource "aws_cognito_user_pool" {
  READS               = pick(id, arn)
  name                = NAME
  username_attributes = pick(null, ["email"], ["phone_number"])
  deletion_protection = pick(null, "INACTIVE", "ACTIVE")
  tags                = pick(null, MAP)
  password_policy {
    OPTIONAL       = true
    minimum_length = pick(8, 12)
  }
  username_configuration {
    OPTIONAL       = true
    case_sensitive = pick(true, false)
  }
}

resource "aws_efs_file_system" {
  READS            = pick(id, arn)
  creation_token   = pick(null, NAME)
  encrypted        = pick(null, false, true)
  performance_mode = pick(null, "generalPurpose", "maxIO")
  throughput_mode  = pick(null, "bursting", "elastic")
  tags             = pick(null, MAP)
}

resource "aws_api_gateway_rest_api" {
  READS       = pick(id, root_resource_id)
  name        = NAME
  description = pick(null, TEXT)
  endpoint_configuration {
    OPTIONAL = true
    types    = pick(["EDGE"], ["REGIONAL"])
  }
}

resource "aws_api_gateway_resource" {
  READS       = pick(id)
  rest_api_id = aws_api_gateway_rest_api.ANY.id
  parent_id   = aws_api_gateway_rest_api.LAST.root_resource_id
  path_part   = NAME
}

resource "aws_db_parameter_group" {
  READS       = pick(name, arn)
  name        = NAME
  family      = pick("postgres15", "postgres16")
  description = pick(null, "Managed by Terraform", "Tuned")
  tags        = pick(null, MAP)
}

resource "aws_glue_catalog_database" {
  READS       = pick(name, arn)
  name        = NAME
  description = pick(null, TEXT)
  parameters  = pick(null, MAP)
}

resource "aws_cloudwatch_event_bus" {
  READS       = pick(name, arn)
  name        = NAME
  description = pick(null, "Orders", "Orders and refunds")
  tags        = pick(null, MAP)
}

resource "aws_db_subnet_group" {
  READS       = pick(name, arn)
  name        = NAME
  description = pick(null, "Managed by Terraform", "Private")
  subnet_ids  = [aws_subnet.ANY.id]
  tags        = pick(null, MAP)
}
