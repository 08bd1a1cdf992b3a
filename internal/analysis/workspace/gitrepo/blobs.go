package gitrepo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/tfls-ext/tfls-ext/internal/analysis/syntax/source"
)

// ErrMissingBlob is the error for a file that a commit lists, and whose content was not fetched.
var ErrMissingBlob = errors.New("git does not have the file's content: the clone is partial or damaged")

// blobReader reads blobs through one `git cat-file --batch`.
type blobReader struct {
	repo *Repo

	mu      sync.Mutex
	ask     io.Writer
	answers *bufio.Reader
	// stop ends the process. It is nil while there is none.
	stop func()
}

func (b *blobReader) read(hash string) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stop == nil {
		if err := b.start(); err != nil {
			// Not wrapped: a missing program or directory must not pass for a missing file.
			return "", errors.New("git cat-file: " + err.Error())
		}
	}
	text, err := b.exchange(hash)
	if err != nil {
		// Git may have ended, or be in the middle of an answer.
		b.stop()
		b.stop = nil
		if b.repo.ctx.Err() != nil {
			return "", b.repo.ctx.Err()
		}
	}
	return text, err
}

func (b *blobReader) start() error {
	cmd := b.repo.command("cat-file", "--batch")
	ask, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	end := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	forget := context.AfterFunc(b.repo.ctx, end)
	b.ask, b.answers = ask, bufio.NewReader(answers)
	b.stop = func() {
		forget()
		end()
	}
	return nil
}

func (b *blobReader) exchange(hash string) (string, error) {
	if _, err := io.WriteString(b.ask, hash+"\n"); err != nil {
		return "", fmt.Errorf("git cat-file: %w", err)
	}
	// For a blob that a partial clone lacks, git says "missing" or just ends.
	header, _ := b.answers.ReadString('\n')
	var size int64
	if _, err := fmt.Sscanf(header, hash+" blob %d\n", &size); err != nil {
		return "", ErrMissingBlob
	}
	if size > source.MaxFileSize {
		return "", source.ErrTooLarge
	}
	var text strings.Builder
	text.Grow(int(size) + 1)
	if _, err := io.CopyN(&text, b.answers, size+1); err != nil {
		return "", fmt.Errorf("git cat-file: %w", err)
	}
	return text.String()[:size], nil
}
