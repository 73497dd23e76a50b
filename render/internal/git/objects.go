package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// objectReader is one long-lived git cat-file, so that a read on demand costs
// no process. It ends by itself when fleetgen does.
type objectReader struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	stderr   strings.Builder
}

// Read returns the content of objects, given their full names.
func (r *Repo) Read(ctx context.Context, ids []string) ([][]byte, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	if err := r.prefetch(ctx, ids); err != nil {
		return nil, err
	}
	o := &r.objects
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd == nil {
		// The process serves later calls too, so it must outlive this one's context.
		if err := o.start(r.command(context.WithoutCancel(ctx), "cat-file", "--batch")); err != nil {
			return nil, err
		}
	}
	cmd, requests := o.cmd, o.requests
	defer context.AfterFunc(ctx, func() { _ = cmd.Cancel() })()
	// A failed write shows as a missing reply.
	go func() { _, _ = io.WriteString(requests, strings.Join(ids, "\n")+"\n") }()

	contents := make([][]byte, len(ids))
	for i, id := range ids {
		var err error
		if contents[i], err = o.next(); err != nil {
			o.stop()
			if err := interruption(ctx, cmd); err != nil {
				return nil, err
			}
			return nil, fmt.Errorf("git cannot read the object %s: %s", Short(id), strings.TrimSpace(err.Error()+"\n"+Redact(o.stderr.String())))
		}
	}
	return contents, nil
}

func (o *objectReader) start(cmd *exec.Cmd) error {
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	o.stderr.Reset()
	cmd.Stderr = &o.stderr
	if err := cmd.Start(); err != nil {
		return commandError(cmd, err, "")
	}
	o.cmd, o.requests, o.replies = cmd, requests, bufio.NewReaderSize(replies, 1<<16)
	return nil
}

// next reads one reply: "ID TYPE SIZE", the content, and a newline.
func (o *objectReader) next() ([]byte, error) {
	header, err := o.replies.ReadString('\n')
	if err != nil {
		return nil, err
	}
	last := header[strings.LastIndexByte(header, ' ')+1 : len(header)-1]
	size, err := strconv.Atoi(last)
	if err != nil {
		return nil, fmt.Errorf("it is %s", last)
	}
	content := make([]byte, size+1)
	_, err = io.ReadFull(o.replies, content)
	return content[:size:size], err
}

func (o *objectReader) stop() {
	_ = o.requests.Close()
	_, _ = io.Copy(io.Discard, o.replies)
	_ = o.cmd.Wait()
	o.cmd = nil
}

func (o *objectReader) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd != nil {
		o.stop()
	}
}
