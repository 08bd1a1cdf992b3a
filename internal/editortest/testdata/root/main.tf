locals {
  names = ["zoë", "bob", "al"]
}

resource "terraform_data" "user" {
  count = length(local.names)
  input = local.names[count.index]
}

resource "terraform_data" "marker" {
  input = "set"
}

resource "local_file" "notes" {
  filename = "${var.stage}-${terraform.workspace}.txt"
  content  = "shared"
}

output "users" {
  value = terraform_data.user[*].output
}

output "marker" {
  value = "🚩 é ${terraform_data.marker.output}"
}
