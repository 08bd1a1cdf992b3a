# How people write the types that need no cloud. Each block is a template, and one that stands twice is twice as likely.
#
#   pick(A, B)      one of these, and an edit takes another; null leaves the argument out
#   NAME            a name that no other instance has
#   TEXT, DOCUMENT  a short string or the content of a file, from settings or from other blocks
#   MAP             a map of TEXT
#   POLICY, TRUST   an IAM policy, or a role's trust policy
#   SERIAL          a number that the block alone has
#   TYPE.ANY.x      an attribute of some resource of that type; with OWN, of a new one; with LAST, of the one just read
#   SHARED = ...    a value that several arguments of the block read
#   READS = ...     the attributes that TEXT may read
#   SINGLE = true   the block gets no count or for_each
#   OWN_TAGS = true the mock mishandles its default tags, so it is not applied with any
#   IMPORT = x      the argument that is the object's import ID
#   OPTIONAL = true the nested block may be absent, or dynamic

resource "terraform_data" {
  READS            = pick(id, output, output, input)
  input            = pick(TEXT, TEXT, DOCUMENT)
  triggers_replace = pick(null, TEXT, [TEXT, TEXT], MAP)
}

resource "terraform_data" {
  READS = pick(id, output)
  input = pick(TEXT, NAME)
}

resource "terraform_data" {
  READS            = pick(id, output.name, input.name)
  input            = pick({ name = TEXT, size = 1 }, { name = NAME, labels = MAP })
  triggers_replace = pick(null, 1, "1", 2)
}

resource "terraform_data" {
  READS            = pick(id)
  input            = pick(null, MAP, [TEXT])
  triggers_replace = pick(null, DOCUMENT)
}

resource "null_resource" {
  READS    = pick(id)
  triggers = pick(null, MAP, MAP, {})
}

resource "null_resource" {
  READS    = pick(id, triggers.name)
  triggers = pick({ name = TEXT }, { name = NAME, hash = sha1(DOCUMENT) })
}

resource "random_id" {
  READS       = pick(hex, dec, id)
  byte_length = pick(4, 8)
  prefix      = pick(null, TEXT)
  keepers     = pick(null, MAP)
}

resource "random_pet" {
  READS     = pick(id)
  length    = pick(null, 2, 3)
  separator = pick(null, "-", "_")
  prefix    = pick(null, TEXT)
  keepers   = pick(null, MAP)
}

resource "random_string" {
  READS       = pick(result, id)
  length      = pick(8, 12)
  special     = pick(null, true, false)
  upper       = pick(null, true, false)
  min_numeric = pick(null, 0, 2)
}

resource "random_password" {
  READS            = pick(result)
  length           = pick(16, 24)
  special          = pick(null, true, false)
  override_special = pick(null, "_-", "!#")
  keepers          = pick(null, MAP)
}

resource "random_integer" {
  READS   = pick(id)
  min     = pick(1, 10)
  max     = pick(5000, 50000)
  keepers = pick(null, MAP)
}

resource "random_uuid" {
  READS   = pick(result)
  keepers = pick(null, MAP)
}

resource "random_shuffle" {
  READS        = pick(result[0])
  input        = pick(["a", "b"], ["b", "a"], [TEXT, "c"])
  result_count = pick(null, 1, 2)
}

resource "local_file" {
  READS                = pick(id, filename, content_md5, content)
  filename             = "out/${NAME}.txt"
  content              = pick(DOCUMENT, DOCUMENT)
  file_permission      = pick(null, "0777", "0644")
  directory_permission = pick(null, "0777", "0755")
}

resource "local_sensitive_file" {
  READS           = pick(filename, content_sha1)
  filename        = "out/${NAME}.key"
  content         = pick(TEXT, random_password.ANY.result, tls_private_key.ANY.private_key_pem)
  file_permission = pick(null, "0700", "0600")
}

resource "tls_private_key" {
  READS       = pick(id, public_key_fingerprint_md5)
  algorithm   = pick("ECDSA", "ED25519")
  ecdsa_curve = pick(null, "P256", "P384")
}

resource "tls_self_signed_cert" {
  READS                 = pick(id, validity_end_time)
  private_key_pem       = tls_private_key.ANY.private_key_pem
  validity_period_hours = pick(8760, 17520)
  early_renewal_hours   = pick(null, 0, 24)
  set_subject_key_id    = pick(null, false, true)
  allowed_uses          = pick(["server_auth"], ["server_auth", "client_auth"], ["client_auth", "server_auth"])
  dns_names             = pick(null, ["a.example.com"], ["a.example.com", "b.example.com"])
  subject {
    OPTIONAL     = true
    common_name  = pick("example.com", NAME)
    organization = pick(null, "Example", "Example Ltd")
  }
}

data "local_file" {
  READS    = pick(content, content_md5, filename)
  filename = local_file.OWN.filename
}

data "null_data_source" {
  READS  = pick(outputs.name)
  inputs = { name = TEXT }
}

data "tls_public_key" {
  READS           = pick(public_key_fingerprint_md5, algorithm)
  private_key_pem = tls_private_key.ANY.private_key_pem
}
