// Package credplugin gives a kubeconfig's credential plugin a time limit, and words its failures.
package credplugin

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"settle/pkg/pattern"
)

// pluginOutput collects what credential plugins print on standard error, which Ansible does not show.
// There is one for the process, since client-go keeps a plugin and its streams for that long.
type pluginOutput struct {
	mu    sync.Mutex
	pipe  *os.File
	taken chan string
	// endMark is a line that take writes to the pipe. When collect reads it, it has read all that the plugin printed.
	endMark string
}

var sharedPluginOutput = sync.OnceValues(func() (*pluginOutput, error) {
	reader, writer, err := os.Pipe()
	output := &pluginOutput{pipe: writer, taken: make(chan string), endMark: rand.Text()}
	if err == nil {
		go output.collect(bufio.NewReader(reader))
	}
	return output, err
})

// collect keeps the last lines, which is where a plugin says why it gave up.
func (o *pluginOutput) collect(reader *bufio.Reader) {
	const mostLines = 8
	var lines []string
	for {
		line, _, err := reader.ReadLine()
		switch text := strings.TrimSpace(string(line)); {
		case err != nil:
			return
		case text == o.endMark:
			o.taken <- strings.Join(lines, " ")
			lines = nil
		case text != "":
			lines = append(lines[max(len(lines)+1-mostLines, 0):], text)
		}
	}
}

// tokenLike is longer than any word, and is how a plugin's debug output shows a credential.
var tokenLike = pattern.Lazy(`[\w+=-]{32,}[\w+=./-]*`)

// take returns, in one line, what was printed since it was last called.
func (o *pluginOutput) take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := o.pipe.WriteString("\n" + o.endMark + "\n"); err != nil {
		return ""
	}
	return tokenLike().ReplaceAllString(<-o.taken, "********")
}

// ForgetOutput keeps what a plugin printed in an earlier task out of this one's messages.
func ForgetOutput() {
	if output, err := sharedPluginOutput(); err == nil {
		output.take()
	}
}

// TransportSettings is TransportConfig. client-go has no setting for a plugin's standard error, and takes os.Stderr here.
func TransportSettings(config *rest.Config) (*transport.Config, error) {
	if config.ExecProvider == nil {
		return config.TransportConfig()
	}
	output, err := sharedPluginOutput()
	if err != nil {
		return nil, err
	}
	// Nobody would see a prompt.
	config.ExecProvider.StdinUnavailable = true
	output.mu.Lock()
	defer output.mu.Unlock()
	stderr := os.Stderr
	os.Stderr = output.pipe
	defer func() { os.Stderr = stderr }()
	return config.TransportConfig()
}

// pluginError is a credential plugin that failed or is slow, so the server is not to blame.
type pluginError struct {
	text string
	slow bool
	err  error
}

func (e *pluginError) Error() string   { return e.text }
func (e *pluginError) Unwrap() error   { return e.err }
func (e *pluginError) Transient() bool { return e.slow }

// Guard makes a request in a goroutine of its own, since client-go runs a credential plugin without looking at the context.
func Guard[V any](
	ctx context.Context, config *rest.Config, server string, request func(context.Context) (V, error),
) (value V, err error) {
	// The plugin runs before a connection is asked for, and again after a 401.
	var withServer atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:              func(string) { withServer.Store(true) },
		GotFirstResponseByte: func() { withServer.Store(false) },
	})
	type reply struct {
		value V
		err   error
	}
	replied := make(chan reply, 1)
	go func() {
		value, err := request(traced)
		replied <- reply{value, err}
	}()
	select {
	case got := <-replied:
		return got.value, blamePlugin(config, got.err, false)
	case <-ctx.Done():
		return value, blamePlugin(config, &url.Error{Op: "request", URL: server, Err: context.Cause(ctx)}, !withServer.Load())
	}
}

// blamePlugin rewords err if the credential plugin caused it. With stalled, the request ended while the plugin had it.
func blamePlugin(config *rest.Config, err error, stalled bool) error {
	if err == nil || config.ExecProvider == nil {
		return err
	}
	_, reason, failed := strings.Cut(err.Error(), "getting credentials: ")
	switch {
	case stalled:
		reason = "did not finish in time"
	case !failed:
		return err
	case strings.HasPrefix(reason, "decoding stdout"):
		// The rest quotes the output.
		reason = "printed something other than an ExecCredential"
	case strings.HasPrefix(reason, "exec: executable") && strings.Contains(reason, " not found"):
		reason = "cannot be run: " + config.ExecProvider.Command + " not found on the PATH of the host that runs the task"
		if hint := strings.Fields(config.ExecProvider.InstallHint); len(hint) > 0 {
			reason += ". " + strings.Join(hint, " ")
		}
	default:
		reason = "gave no credential (" + strings.TrimPrefix(reason, "exec: ") + ")"
	}
	text := fmt.Sprintf("the kubeconfig's credential plugin %s %s", config.ExecProvider.Command, reason)
	output, _ := sharedPluginOutput()
	if words := output.take(); words != "" {
		text += "; it said: " + words
	}
	return &pluginError{text, stalled, err}
}
