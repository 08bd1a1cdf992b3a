package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
	"github.com/tfls-ext/tfls-ext/internal/lsp"
)

func (a *app) serveCommand() *cobra.Command {
	var logFile string
	cmd := &cobra.Command{
		Use:   "serve [-- UPSTREAM COMMAND...]",
		Short: "Run the language server on stdin and stdout",
		Long: `Run the language server. With a command after --, also run that language server and
present both as one, for editors that take one server for each buffer.`,
		Example: "  tfls-ext serve\n  tfls-ext serve -- terraform-ls serve",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return fmt.Errorf("unexpected argument %q: put the other server's command after --", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, upstream []string) error {
			tuneForServer()
			// An editor that closes our stderr must not end the server.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			sink := a.stderr
			if logFile != "" {
				file, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
				if err != nil {
					return fmt.Errorf("--log-file %s: %w", logFile, source.Cause(err))
				}
				defer func() { _ = file.Close() }()
				sink = file
			}
			options := lsp.Options{Log: newLogger(sink), Version: currentVersion(), Upstream: upstream}
			err := lsp.Serve(cmd.Context(), a.stdin, a.stdout, options)
			if errors.Is(err, lsp.ErrNoShutdown) {
				options.Log.Info(err.Error())
				return errReported
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "use stdin and stdout, the only transport")
	cmd.Flags().StringVar(&logFile, "log-file", "", "append the log to `FILE` instead of stderr")
	return cmd
}

func newLogger(sink io.Writer) *zap.Logger {
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(sink)), zap.InfoLevel))
}
