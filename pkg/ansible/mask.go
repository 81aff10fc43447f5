package ansible

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The same two marks as Ansible's.
const (
	// Mask stands in a result for a secret.
	Mask         = "********"
	hiddenOption = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"
)

// masker hides known secrets in free text.
type masker struct {
	mu       sync.Mutex
	forms    map[string]bool
	replacer *strings.Replacer
	// downloads has the host and path of each URL that the task fetches, or has a server fetch.
	downloads []string
}

// add also learns the forms that a secret takes when an error message quotes it or a URL carries it.
func (m *masker) add(secret string) {
	quoted := strconv.Quote(secret)
	pythonQuoted := pythonQuote(secret)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.forms == nil {
		m.forms = map[string]bool{}
	}
	for _, form := range []string{
		secret, strings.TrimSpace(secret), quoted[1 : len(quoted)-1], pythonQuoted[1 : len(pythonQuoted)-1],
		url.QueryEscape(secret), url.PathEscape(secret),
	} {
		if form != "" && !m.forms[form] {
			m.forms[form], m.replacer = true, nil
		}
	}
}

// addDeclared learns the secrets that an option's declaration says its value holds.
func (m *masker) addDeclared(option Option, value any) {
	if text, ok := value.(string); ok && option.isAddress {
		m.add(passwordOfAddress(text))
	}
	if option.Secret || option.SecretKeys != nil {
		m.addWithin(value, option.Secret, option.SecretKeys)
	}
}

func (m *masker) addWithin(value any, secret bool, secretKeys []string) {
	switch value := value.(type) {
	case nil, bool:
	case map[string]any:
		for key, inner := range value {
			m.addWithin(inner, secret || slices.Contains(secretKeys, key), secretKeys)
		}
	case []any:
		for _, inner := range value {
			m.addWithin(inner, secret, secretKeys)
		}
	default:
		// A document given as text, such as a kubeconfig, is hidden whole if it holds one of the keys.
		text := pythonStr(value)
		unquoted := strings.NewReplacer(`"`, "", "'", "", "=", ":").Replace(text)
		if secret || slices.ContainsFunc(secretKeys, func(key string) bool { return strings.Contains(unquoted, key+":") }) {
			m.add(text)
		}
	}
}

// text masks a message.
func (m *masker) text(text string) string {
	return hideInURLs(m.known(text))
}

// data masks text that a playbook may compare, or write back to a server.
func (m *masker) data(text string) string {
	return MaskURLSecrets(replaceURLs(m.known(text), m.hideInDownload))
}

func (m *masker) known(text string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.replacer == nil {
		// Longest first, so that a secret that starts with another is hidden whole.
		forms := slices.SortedFunc(maps.Keys(m.forms), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
		pairs := []string{hiddenOption, hiddenOption}
		for _, form := range forms {
			pairs = append(pairs, form, Mask)
		}
		m.replacer = strings.NewReplacer(pairs...)
	}
	return m.replacer.Replace(text)
}

// tree masks every string in decoded JSON, in place. Keys stay, since playbooks index by them.
func (m *masker) tree(value any, mask func(string) string) any {
	switch value := value.(type) {
	case string:
		return mask(value)
	case map[string]any:
		for key, inner := range value {
			value[key] = m.tree(inner, mask)
		}
	case []any:
		for i, inner := range value {
			value[i] = m.tree(inner, mask)
		}
	case nil, bool:
	default:
		// A password may be typed as a number.
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.forms[pythonStr(value)] {
			return Mask
		}
	}
	return value
}

// declared masks the parts of an encoded result that its declarations mark as free text.
// It decodes nothing else, since a result may list thousands of objects.
func (m *masker) declared(encoded json.RawMessage, key Return) json.RawMessage {
	var members map[string]json.RawMessage
	switch {
	case key.masked:
		return encodePlain(m.tree(decodePlain(encoded), m.data))
	case !slices.ContainsFunc(key.Contains, Return.holdsMasked):
	case bytes.HasPrefix(encoded, []byte("[")):
		return m.declaredItems(encoded, key)
	case json.Unmarshal(encoded, &members) == nil && members != nil:
		m.declaredMembers(members, key.Contains)
		return encodePlain(members)
	}
	return encoded
}

// declaredItems takes one item at a time, so that a long list is in memory only twice.
func (m *masker) declaredItems(list json.RawMessage, key Return) json.RawMessage {
	masked := append(make(json.RawMessage, 0, len(list)), '[')
	decoder := json.NewDecoder(bytes.NewReader(list))
	_, _ = decoder.Token()
	var item json.RawMessage
	for decoder.More() && decoder.Decode(&item) == nil {
		masked = append(append(masked, m.declared(item, key)...), ',')
	}
	return append(bytes.TrimSuffix(masked, []byte(",")), ']')
}

func (m *masker) declaredMembers(members map[string]json.RawMessage, keys []Return) {
	for _, key := range keys {
		if value, present := members[key.Name]; present {
			members[key.Name] = m.declared(value, key)
		}
	}
}
