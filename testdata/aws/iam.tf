resource "aws_iam_role" "main" {
  name               = "main"
  assume_role_policy = local.trust
}

resource "aws_iam_user" "main" {
  name = "main"
}

resource "aws_iam_group" "main" {
  name = "main"
}

resource "aws_iam_policy" "main" {
  name   = "main"
  policy = local.allow
}

resource "aws_iam_instance_profile" "main" {
  name = "main"
}

resource "aws_iam_role_policy" "main" {
  role   = aws_iam_role.main.name
  name   = "main"
  policy = local.allow
}

resource "aws_iam_user_policy" "main" {
  user   = aws_iam_user.main.name
  name   = "main"
  policy = local.allow
}

resource "aws_iam_group_policy" "main" {
  group  = aws_iam_group.main.name
  name   = "main"
  policy = local.allow
}

resource "aws_iam_role_policy_attachment" "main" {
  role       = aws_iam_role.main.name
  policy_arn = aws_iam_policy.main.arn
}

resource "aws_iam_user_policy_attachment" "main" {
  user       = aws_iam_user.main.name
  policy_arn = aws_iam_policy.main.arn
}

resource "aws_iam_group_policy_attachment" "main" {
  group      = aws_iam_group.main.name
  policy_arn = aws_iam_policy.main.arn
}

resource "aws_iam_account_password_policy" "main" {
  minimum_password_length = 12
}

resource "aws_iam_openid_connect_provider" "main" {
  url             = "https://main.example.com"
  client_id_list  = ["main"]
  thumbprint_list = ["0000000000000000000000000000000000000000"]
}
