package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"settle/pkg/ansible"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

// source is one kubeconfig: a file, or content that the task gave.
type source struct {
	path    string
	content []byte
}

func sourcesOf(kubeconfig any) ([]source, error) {
	var sources []source
	switch value := kubeconfig.(type) {
	case nil:
	case map[string]any:
		content, err := json.Marshal(value)
		return []source{{content: content}}, err
	case []any:
		for _, item := range value {
			more, err := sourcesOf(item)
			if err != nil {
				return nil, err
			}
			sources = append(sources, more...)
		}
	case string:
		if !ansible.IsPaths(value) {
			return []source{{content: []byte(value)}}, nil
		}
		for _, path := range filepath.SplitList(strings.TrimSpace(value)) {
			if path != "" {
				sources = append(sources, source{path: ansible.ExpandPath(path)})
			}
		}
	default:
		return nil, errors.New("kubeconfig must be a path, a list of paths or a dictionary")
	}
	return sources, nil
}

// secretInText finds secrets without parsing. A slip in the YAML can make one a part of a name or a path, which
// messages quote. Shorter values are left out, since they would be masked wherever they occur.
var secretInText = pattern.Lazy(`(?i)(?:token|password|secret|key-data)["']?[\s:=|>]+["']?([^\s"',}\]\\]{12,})`)

func (s source) read(run Reporter) (*api.Config, error) {
	content := s.content
	if s.path != "" {
		var err error
		if content, err = web.ReadSettings(s.path); err != nil {
			return nil, err
		}
	}
	for _, match := range secretInText().FindAllSubmatch(content, -1) {
		run.AddSecret(string(match[1]))
	}
	config, err := clientcmd.Load(content)
	if err != nil {
		return nil, s.explain(content, err)
	}
	if s.path == "" {
		return config, nil
	}
	for _, cluster := range config.Clusters {
		cluster.LocationOfOrigin = s.path
	}
	for _, user := range config.AuthInfos {
		user.LocationOfOrigin = s.path
	}
	return config, clientcmd.ResolveLocalPaths(config)
}

// The parts of client-go's errors that are known to quote no value.
var (
	duplicateName = pattern.Lazy(`Named(\w+) into \S+ duplicate name "([^"\s]*)`)
	syntaxProblem = pattern.Lazy(`yaml: (line \d+: [\w %<>':,{}\[\]-]+)$`)
	wrongType     = pattern.Lazy(`cannot unmarshal (\w+).* into Go struct field \w*\.([\w.-]+) of type`)
)

// explain never passes on client-go's own text, which can hold every user's credentials.
func (s source) explain(content []byte, err error) error {
	text := err.Error()
	if match := duplicateName().FindStringSubmatch(text); match != nil {
		kind := strings.ToLower(strings.Replace(match[1], "AuthInfo", "user", 1))
		return fmt.Errorf("it lists the %s %q twice", kind, match[2])
	}
	if match := syntaxProblem().FindStringSubmatch(text); match != nil && bytes.Count(bytes.TrimSpace(content), []byte("\n")) > 0 {
		return fmt.Errorf("it is not valid YAML (%s)", match[1])
	}
	if match := wrongType().FindStringSubmatch(text); match != nil {
		return fmt.Errorf("its %s must not be a YAML %s", match[2], match[1])
	}
	switch {
	case strings.Contains(text, "illegal base64"):
		return errors.New("one of certificate-authority-data, client-certificate-data and client-key-data is not base64")
	case strings.Contains(text, "is registered for version"):
		return errors.New("it must have apiVersion v1 and kind Config")
	case bytes.HasPrefix(content, []byte("$ANSIBLE_VAULT")):
		return errors.New("it is encrypted by Ansible Vault, which is opened only on a local connection; give its content with the file lookup")
	case s.path == "":
		return errors.New("it is neither a path nor YAML with a kubeconfig's keys; keep its line breaks, and decode base64 with the b64decode filter")
	}
	return errors.New("it is not YAML with a kubeconfig's keys; a file in base64 must be decoded first")
}
