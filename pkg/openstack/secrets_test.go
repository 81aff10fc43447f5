package openstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

const planted = "Zq7Xk2Vw9Jm4Rt8B"

// refusingServer stands in for the network, since a damaged address could name any host.
type refusingServer struct{ status int }

func (r refusingServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.status == 0 {
		return nil, errors.New("cannot reach " + request.URL.Host)
	}
	return &http.Response{StatusCode: r.status, Body: io.NopCloser(strings.NewReader("{}")), Request: request}, nil
}

// loginModule logs in through the real runtime, so that its output is masked as a user's would be.
func loginModule(server refusingServer) ansible.Module {
	return ansible.Define(ansible.Docs{Name: "login"}, func(ctx context.Context, run *ansible.Run, connection *Connection, _ *struct{}) error {
		client, err := NewClient(connection, run)
		if err != nil {
			return err
		}
		client.provider.HTTPClient = *web.NewClient(runlog.Transport(server))
		_, err = client.Login(ctx)
		return err
	})
}

// damage makes one slip of the hand or of an editor. It never cuts into the planted secret.
func damage(random *rand.Rand, text string) string {
	const whole = "\x00"
	text = strings.ReplaceAll(text, planted, whole)
	at := random.IntN(len(text) + 1)
	lines := strings.SplitAfter(text, "\n")
	line := random.IntN(len(lines))
	switch random.IntN(8) {
	case 0, 1:
		text = text[:at] + text[min(at+1, len(text)):]
	case 2:
		text = text[:at] + text[min(at+random.IntN(60), len(text)):]
	case 3, 4:
		marks := []string{`"`, "'", ":", ": ", " ", "\t", "\n", "\n        ", "\u00a0", "{", "}", "[", "]", ",", "*", "&", "!", "|", ">", "#", "@", "/", "?", "%", "- "}
		text = text[:at] + marks[random.IntN(len(marks))] + text[at:]
	case 5:
		lines[line] = strings.Repeat(" ", random.IntN(10)) + strings.TrimLeft(lines[line], " ")
		text = strings.Join(lines, "")
	case 6:
		lines[line] = strings.TrimSuffix(lines[line], "\n")
		text = strings.Join(lines, "")
	default:
		lines[random.IntN(len(lines))] += lines[line]
		text = strings.Join(lines, "")
	}
	return strings.ReplaceAll(text, whole, planted)
}

func TestDamagedFilesNeverShowTheirSecret(t *testing.T) {
	const noPassword = "clouds: {lab: {auth: {auth_url: 'http://127.0.0.1:1', username: bob, project_name: one}}}"
	samples := map[string]struct{ file, text string }{
		"plain": {"clouds.yaml", strings.Replace(labCloud, "s3cret", planted, 1) + "    interface: internal\n"},
		"quoted": {"clouds.yaml", `clouds:
  lab:
    profile: "vendor"
    regions: ["Near"]
    verify: "true"
    auth_type: "v3applicationcredential"
    auth:
      auth_url: "http://127.0.0.1:1"
      application_credential_id: "1234"
      application_credential_secret: "` + planted + `"
`},
		"JSON": {"clouds.yaml", `{"clouds": {"lab": {"interface": "public", "auth": {
"auth_url": "http://127.0.0.1:1", "project_name": "one",
"token": "` + planted + `"}}}}`},
		"secure.yaml": {"secure.yaml", "clouds:\n  lab:\n    auth:\n      username: bob\n      password: " + planted + "\n"},
	}
	isolate(t)
	for name, sample := range samples {
		random := rand.New(rand.NewPCG(1, 2))
		for range 600 {
			text := damage(random, sample.text)
			if random.IntN(2) == 0 {
				text = damage(random, text)
			}
			writeFiles(t, map[string]string{"clouds.yaml": noPassword, "secure.yaml": ""})
			writeFiles(t, map[string]string{sample.file: text})
			arguments := []string{`"cloud": "lab"`, `"cloud": "lab", "region_name": "Far"`, `"cloud": "other"`, `"cloud": ""`}[random.IntN(4)]
			if output := loginOutput(t, random, arguments); strings.Contains(output, planted) {
				t.Fatalf("%s, damaged to\n%s\nwith %s gives\n%s", name, text, arguments, output)
			}
		}
	}
}

func TestDamagedAddressesNeverShowTheirPassword(t *testing.T) {
	isolate(t)
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		address := damage(random, "https://bob:"+planted+"@127.0.0.1:1/v3")
		// With no colon before it or no @ after it, nothing marks the text as a password.
		if before, after, _ := strings.Cut(address, planted); !strings.Contains(before, "bob:") || !strings.Contains(after, "@") {
			continue
		}
		auth := fmt.Sprintf(`{"auth_url": %q, "username": "bob", "password": "other-one"}`, address)
		writeFiles(t, map[string]string{"clouds.yaml": `{"clouds": {"lab": {"auth": ` + auth + `}}}`})
		for _, arguments := range []string{`"cloud": "lab"`, `"auth": ` + auth, `"cloud": {"auth": ` + auth + `}`} {
			if output := loginOutput(t, random, arguments); strings.Contains(output, planted) {
				t.Fatalf("%s gives\n%s", arguments, output)
			}
		}
	}
}

// loginOutput is the result and the log.
func loginOutput(t *testing.T, random *rand.Rand, arguments string) string {
	writeFiles(t, map[string]string{"log": ""})
	module := loginModule(refusingServer{[]int{0, http.StatusUnauthorized, http.StatusNotFound}[random.IntN(3)]})
	output, _ := module.Execute(t.Context(), strings.NewReader(`{"log_file": "log", "_ansible_verbosity": 3, `+arguments+`}`))
	log, err := os.ReadFile("log")
	if err != nil || !strings.Contains(string(output), `"op":"connect"`) {
		t.Fatalf("the task did not get to its settings (%v): %s", err, output)
	}
	return string(output) + string(log)
}
