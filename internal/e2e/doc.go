// Package e2e tests the whole product, with Terraform and OpenTofu as the judges.
// It runs the cases under testdata/cases, whose README describes the format.
package e2e
