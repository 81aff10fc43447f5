// Package mask hides secrets in what a module prints.
package mask

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"settle/pkg/ansible/python"
)

// The same two marks as Ansible's.
const (
	// Stars stands in a result for a secret.
	Stars = "********"
	// HiddenOption stands in the invocation for a secret option.
	HiddenOption = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
)

// Secrets hides known secrets in free text.
type Secrets struct {
	mu       sync.Mutex
	forms    map[string]bool
	replacer *strings.Replacer
	// downloads has the host and path of each URL that the task fetches, or has a server fetch.
	downloads []string
	// names has the task's names, one on each line.
	names strings.Builder
}

// Add also learns the forms that a secret takes when an error message quotes it or a URL carries it.
func (s *Secrets) Add(secret string) {
	quoted := strconv.Quote(secret)
	pythonQuoted := python.Quote(secret)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.forms == nil {
		s.forms = map[string]bool{}
	}
	for _, form := range []string{
		secret, strings.TrimSpace(secret), quoted[1 : len(quoted)-1], pythonQuoted[1 : len(pythonQuoted)-1],
		url.QueryEscape(secret), url.PathEscape(secret),
	} {
		if form != "" && !s.forms[form] {
			s.forms[form], s.replacer = true, nil
		}
	}
}

// AddUnlessNamed learns the secrets that are no part of a name, of this call or an earlier one.
func (s *Secrets) AddUnlessNamed(secrets, names []string) {
	s.mu.Lock()
	s.names.WriteString(strings.Join(names, "\n") + "\n")
	all := s.names.String()
	s.mu.Unlock()
	for _, secret := range secrets {
		if !strings.Contains(all, strings.TrimSpace(secret)) {
			s.Add(secret)
		}
	}
}

// AddWithin learns each text of a value that is secret, or that stands under one of the keys at any depth.
func (s *Secrets) AddWithin(value any, secret bool, secretKeys []string) {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		for key, inner := range value {
			s.AddWithin(inner, secret || slices.Contains(secretKeys, key), secretKeys)
		}
	case []any:
		for _, inner := range value {
			s.AddWithin(inner, secret, secretKeys)
		}
	default:
		// A document given as text, such as a kubeconfig, is hidden whole if it holds one of the keys.
		text := python.Text(value)
		unquoted := strings.NewReplacer(`"`, "", "'", "", "=", ":").Replace(text)
		if secret || slices.ContainsFunc(secretKeys, func(key string) bool { return strings.Contains(unquoted, key+":") }) {
			s.Add(text)
		}
	}
}

// Text masks a message.
func (s *Secrets) Text(text string) string {
	return hideInURLs(s.known(text))
}

// Data masks text that a playbook may compare, or write back to a server.
func (s *Secrets) Data(text string) string {
	return URLSecrets(replaceURLs(s.known(text), s.hideInDownload))
}

func (s *Secrets) known(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replacer == nil {
		// Longest first, so that a secret that starts with another is hidden whole.
		forms := slices.SortedFunc(maps.Keys(s.forms), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		pairs := []string{HiddenOption, HiddenOption}
		for _, form := range forms {
			pairs = append(pairs, form, Stars)
		}
		s.replacer = strings.NewReplacer(pairs...)
	}
	return s.replacer.Replace(text)
}

// Tree masks every string in decoded JSON, in place. Keys stay, since playbooks index by them.
func (s *Secrets) Tree(value any, mask func(string) string) any {
	switch value := value.(type) {
	case string:
		return mask(value)
	case map[string]any:
		for key, inner := range value {
			value[key] = s.Tree(inner, mask)
		}
	case []any:
		for i, inner := range value {
			value[i] = s.Tree(inner, mask)
		}
	case nil, bool:
	default:
		// A password may be typed as a number.
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.forms[python.Text(value)] {
			return Stars
		}
	}
	return value
}
