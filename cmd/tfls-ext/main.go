// Command tfls-ext is a language server and checker for Terraform and OpenTofu.
package main

import (
	"os"

	"github.com/tfls-ext/tfls-ext/internal/cli"
)

func main() { os.Exit(cli.Main()) }
