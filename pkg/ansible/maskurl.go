package ansible

import (
	"net/url"
	"strings"

	"settle/pkg/internal/pattern"
)

var (
	urlInText = pattern.Lazy(`\b[a-zA-Z][a-zA-Z0-9+.-]*://[^\s"<>]+`)
	// hostThenPath is the start of a URL that has no login, so that a later @ belongs to its path.
	hostThenPath = pattern.Lazy(`^(\[[^\]]*\]|[^:@/?#]*)(:\d*)?([/?#]|$)`)
	// secretParameter matches the names under which signed URLs carry their proof.
	secretParameter = pattern.Lazy(`(?i)sig|token|credential|key|secret|pass|auth`)
)

// hideInURLs masks the password and the query's values of every URL in text. That covers secrets that no option
// declares, such as those that a server quotes from an earlier run.
func hideInURLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urlInText().ReplaceAllStringFunc(text, func(match string) string {
		address := strings.TrimRight(match, `.,:;)'\`)
		return hideInURL(address) + match[len(address):]
	})
}

func hideInURL(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	login, rest := cutLogin(rest)
	if user, _, hasPassword := strings.Cut(login, ":"); hasPassword {
		login = user + ":" + hiddenText + "@"
	} else if login != "" && strings.HasPrefix(scheme, "http") {
		// A lone user in a web address is a token.
		login = hiddenText + "@"
	}
	path, query, _ := strings.Cut(rest, "?")
	if query != "" {
		parameters := strings.Split(query, "&")
		for i, parameter := range parameters {
			name, value, _ := strings.Cut(parameter, "=")
			parameters[i] = name + "=" + hiddenText
			// With no value, or only base64's padding, the name is the secret.
			if strings.Trim(value, "=") == "" {
				parameters[i] = hiddenText
			}
		}
		rest = path + "?" + strings.Join(parameters, "&")
	}
	// A list such as http://a/,http://u:p@b/ has a second URL in the first one's path.
	return scheme + "://" + login + hideInURLs(rest)
}

// cutLogin splits what follows a URL's scheme after "user:password@". People paste passwords unescaped,
// so the login runs to the last @, other than an image digest's.
func cutLogin(afterScheme string) (login, rest string) {
	if hostThenPath().MatchString(afterScheme) {
		return "", afterScheme
	}
	beforeDigest, _, _ := strings.Cut(afterScheme, "@sha256:")
	end := strings.LastIndex(beforeDigest, "@") + 1
	// An @ in the query is no end of a login, if one came before the query.
	if beforeQuery, _, _ := strings.Cut(beforeDigest, "?"); strings.Contains(beforeQuery, "@") {
		end = strings.LastIndex(beforeQuery, "@") + 1
	}
	return afterScheme[:end], afterScheme[end:]
}

// passwordOfAddress reads a server's or a proxy's address, which has no path to hold an @ and may lack its scheme.
func passwordOfAddress(address string) string {
	login := address[:max(strings.LastIndex(address, "@"), 0)]
	if _, afterScheme, found := strings.Cut(login, "://"); found {
		login = afterScheme
	}
	_, password, _ := strings.Cut(login, ":")
	return password
}

// addURLsWithin learns the secrets of each argument that is a URL. They are then masked where a message quotes
// them alone or decoded, and where a space or a quote in one hides the URL's end from hideInURLs.
func (m *masker) addURLsWithin(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			m.addURLsWithin(inner)
		}
	case []any:
		for _, inner := range value {
			m.addURLsWithin(inner)
		}
	case string:
		text := strings.TrimSpace(value)
		if at := urlInText().FindStringIndex(text); at != nil && at[0] == 0 && !strings.Contains(text, "\n") {
			m.addURL(text)
		}
	}
}

func (m *masker) addURL(address string) {
	// A shorter value, as in auth=1, would be masked all over the result.
	const shortestSignature = 8
	_, rest, _ := strings.Cut(address, "://")
	login, rest := cutLogin(rest)
	secrets := []string{passwordOfAddress(login)}
	_, query, _ := strings.Cut(rest, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if secretParameter().MatchString(name) && len(value) >= shortestSignature {
			secrets = append(secrets, value)
		}
	}
	for _, secret := range secrets {
		decoded, _ := url.PathUnescape(secret)
		m.add(secret)
		m.add(decoded)
	}
}
