package manifest_test

import (
	"context"
	"encoding/base64"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube/manifest"
	"settle/tests/lab"
)

// secret is a value that no output may have, in clear or as base64.
const secret = "hunter2-s3cret"

var encodedSecret = base64.StdEncoding.EncodeToString([]byte(secret))

type options struct {
	manifest.Templated
	Kind        string `option:"kind"`
	APIVersion  string `option:"api_version" default:"v1"`
	Name        string `option:"name"`
	Namespace   string `option:"namespace"`
	Unreachable bool   `option:"unreachable"`
}

type loaded struct {
	Objects []jsontree.Tree `json:"objects" doc:"The documents."`
	Places  []string        `json:"places" doc:"Where each is."`
}

func load(t *testing.T, args lab.Args) lab.Result {
	t.Helper()
	job := func(ctx context.Context, run *ansible.Run, want *options, out *loaded) error {
		if want.Unreachable {
			return errors.New("no connection")
		}
		defaults := manifest.Defaults{APIVersion: want.APIVersion, Kind: want.Kind, Name: want.Name, Namespace: want.Namespace}
		documents, err := want.Load(ctx, run, defaults)
		for _, document := range documents {
			out.Objects, out.Places = append(out.Objects, document.Tree), append(out.Places, document.Where)
		}
		return err
	}
	return lab.Execute(t, ansible.Define(ansible.Docs{Name: "load"}, job), args)
}

func loadText(t *testing.T, text string) lab.Result {
	t.Helper()
	return load(t, lab.Args{"definition": text})
}

func loadFile(t *testing.T, content string) lab.Result {
	t.Helper()
	return load(t, lab.Args{"src": lab.WriteFile(t, filepath.Join(t.TempDir(), "app.yml"), content)})
}

func expectNoSecret(t *testing.T, output string) {
	t.Helper()
	if strings.Contains(output, "hunter2") || strings.Contains(output, encodedSecret) {
		t.Errorf("the secret is in %s", output)
	}
}
