// Package kubeconfig reads, merges and checks kubeconfigs, with messages that quote no secret.
package kubeconfig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"settle/pkg/ansible"
	"settle/pkg/ansible/python"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

// Reporter takes the server's warnings, and secrets found in a kubeconfig. *ansible.Run is one.
type Reporter interface {
	Warn(format string, args ...any)
	AddSecret(secret string)
}

// Source is one kubeconfig: a file, or content that the task gave.
type Source struct {
	path    string
	content []byte
}

// SourcesOf reads the option kubeconfig: a path, several paths, or content.
func SourcesOf(kubeconfig any) ([]Source, error) {
	var sources []Source
	switch value := kubeconfig.(type) {
	case nil:
	case map[string]any:
		content, err := json.Marshal(value)
		return []Source{{content: content}}, err
	case []any:
		for _, item := range value {
			more, err := SourcesOf(item)
			if err != nil {
				return nil, err
			}
			sources = append(sources, more...)
		}
	case string:
		if !ansible.IsPaths(value) {
			return []Source{{content: []byte(value)}}, nil
		}
		for _, path := range filepath.SplitList(strings.TrimSpace(value)) {
			if path != "" {
				sources = append(sources, Source{path: python.ExpandPath(path)})
			}
		}
	default:
		return nil, errors.New("kubeconfig must be a path, a list of paths or a dictionary")
	}
	return sources, nil
}

// Merge combines kubeconfigs as kubectl does: the first to define a name wins. Unless mayFallThrough is set, it
// refuses a current context that stands in for a missing file's, since that may be another cluster's.
func Merge(sources []Source, mayFallThrough bool, run Reporter) (merged *api.Config, files []string, err error) {
	merged = api.NewConfig()
	var missing []string
	missingBeforeContext := ""
	for _, from := range slices.Backward(sources) {
		config, err := from.read(run)
		if errors.Is(err, fs.ErrNotExist) {
			missing, missingBeforeContext = append(missing, from.path), from.path
			continue
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read the kubeconfig %s: %w", cmp.Or(from.path, "given in the task"), err)
		}
		maps.Copy(merged.Clusters, config.Clusters)
		maps.Copy(merged.AuthInfos, config.AuthInfos)
		maps.Copy(merged.Contexts, config.Contexts)
		if config.CurrentContext != "" {
			merged.CurrentContext, missingBeforeContext = config.CurrentContext, ""
		}
		if from.path != "" {
			files = slices.Insert(files, 0, from.path)
		}
	}
	if len(missing) == len(sources) {
		return nil, nil, fmt.Errorf("there is no kubeconfig at %s on the host that runs the task; give kubeconfig, or host with credentials",
			strings.Join(missing, " or "))
	}
	if missingBeforeContext != "" && merged.CurrentContext != "" && !mayFallThrough {
		return nil, nil, fmt.Errorf("the kubeconfig %s does not exist, and a later one would choose the context %q in its place; "+
			"correct the path, or give context", missingBeforeContext, merged.CurrentContext)
	}
	for _, path := range missing {
		run.Warn("The kubeconfig %s does not exist and was left out.", path)
	}
	return merged, files, nil
}

// secretInText finds secrets without parsing. A slip in the YAML can make one a part of a name or a path, which
// messages quote. Shorter values are left out, since they would be masked wherever they occur.
var secretInText = pattern.Lazy(`(?i)(?:token|password|secret|key-data)["']?[\s:=|>]+["']?([^\s"',}\]\\]{12,})`)

func (s Source) read(run Reporter) (*api.Config, error) {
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
func (s Source) explain(content []byte, err error) error {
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
