package mask

import (
	"net/url"
	"slices"
	"strings"

	"settle/pkg/pattern"
)

var (
	urlInText = pattern.Lazy(`\b[a-zA-Z][a-zA-Z0-9+.-]*://[^\s"<>]+`)
	// hostThenPath is the start of a URL that has no password, so that a later @ belongs to its path.
	hostThenPath = pattern.Lazy(`^([^:@/?#]*@)?(\[[^\]]*\]|[^:@/?#]*)(:\d*)?([/?#]|$)`)
	// JSON and XML that are quoted in a text spell & in their own ways.
	parameterStart = pattern.Lazy(`(?:&amp;|\\u0026|[?&;#])([\w.%\[\]-]+)=`)
	parameterEnd   = pattern.Lazy(`[&#]|\\u0026|$`)
	wordStart      = pattern.Lazy(`([a-z])([A-Z])`)
	// secretParameter matches a name in lower case, with its words apart. It goes by the last, so token_type is no secret.
	secretParameter = pattern.Lazy(`(signature|token|credential|secret|password|passwd|passphrase)s?[^a-z]*$|` +
		`(^|[^a-z])(sig|sign|pass|pw|pwd|auth|authorization|hmac|jwt|sas)[^a-z]*$|` +
		`(^|api|app|access|secret|private|auth|license|shared|account|subscription|session)[^a-z]?key([^a-z]?id)?[^a-z]*$`)
)

// URLSecrets masks, in each URL of a text, the password and the parameters whose names speak of a secret.
// It is for users' text, such as notes, whose links must otherwise come back as they are.
func URLSecrets(text string) string {
	return replaceURLs(text, func(address string) string { return hideSecretParameters(hideLogins(address, false)) })
}

// hideInURLs masks the login and all the query's values of every URL in a message. That covers secrets that no
// option declares, such as those that a server quotes from an earlier run.
func hideInURLs(text string) string {
	return replaceURLs(text, func(address string) string { return hideQuery(hideLogins(address, true)) })
}

func replaceURLs(text string, replace func(address string) string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urlInText().ReplaceAllStringFunc(text, func(match string) string {
		address := strings.TrimRight(match, `.,:;)'\`)
		return replace(address) + match[len(address):]
	})
}

// hideLogins takes each scheme in turn, since a list such as http://a/,http://u:p@b/ has URLs in the first one's path.
func hideLogins(address string, loneUsers bool) string {
	parts := strings.Split(address, "://")
	for i := 1; i < len(parts); i++ {
		login, rest := cutLogin(parts[i])
		isWeb := strings.HasSuffix(strings.TrimSuffix(parts[i-1], "s"), "http")
		if user, _, hasPassword := strings.Cut(login, ":"); hasPassword {
			parts[i] = user + ":" + Stars + "@" + rest
		} else if login != "" && loneUsers && isWeb {
			// A lone user in a web address may be a token.
			parts[i] = Stars + "@" + rest
		}
	}
	return strings.Join(parts, "://")
}

func hideQuery(address string) string {
	path, query, _ := strings.Cut(address, "?")
	if query == "" {
		return address
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		name, value, _ := strings.Cut(parameter, "=")
		parameters[i] = name + "=" + Stars
		// With no value, or only base64's padding, the name is the secret.
		if strings.Trim(value, "=") == "" {
			parameters[i] = Stars
		}
	}
	return path + "?" + strings.Join(parameters, "&")
}

func hideSecretParameters(address string) string {
	var shown strings.Builder
	for {
		at := parameterStart().FindStringSubmatchIndex(address)
		if at == nil {
			return shown.String() + address
		}
		name := address[at[2]:at[3]]
		shown.WriteString(address[:at[1]])
		address = address[at[1]:]
		if !isSecretParameter(name) {
			continue
		}
		if end := parameterEnd().FindStringIndex(address)[0]; end > 0 {
			shown.WriteString(Stars)
			address = address[end:]
		}
	}
}

func isSecretParameter(name string) bool {
	return secretParameter().MatchString(strings.ToLower(wordStart().ReplaceAllString(name, "$1 $2")))
}

// cutLogin splits what follows a URL's scheme after "user:password@". People paste passwords unescaped,
// so the login runs to the last @, other than an image digest's.
func cutLogin(afterScheme string) (login, rest string) {
	if found := hostThenPath().FindStringSubmatch(afterScheme); found != nil {
		return found[1], afterScheme[len(found[1]):]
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

// AddURLsWithin learns the secrets of each argument that is a URL. They are then masked where a message quotes
// them alone or decoded, and where a space or a quote in one hides the URL's end from hideInURLs.
func (s *Secrets) AddURLsWithin(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			s.AddURLsWithin(inner)
		}
	case []any:
		for _, inner := range value {
			s.AddURLsWithin(inner)
		}
	case string:
		text := strings.TrimSpace(value)
		if at := urlInText().FindStringIndex(text); at != nil && at[0] == 0 && !strings.Contains(text, "\n") {
			s.addURL(text)
		}
	}
}

func (s *Secrets) addURL(address string) {
	// A shorter value, as in auth=1, would be masked all over the result.
	const shortestSignature = 8
	_, rest, _ := strings.Cut(address, "://")
	login, rest := cutLogin(rest)
	var secrets []string
	// Prose that starts with a link may have an @ further on.
	if user, password, _ := strings.Cut(login, ":"); !strings.Contains(user, " ") && !strings.HasPrefix(password, " ") {
		secrets = append(secrets, strings.TrimSuffix(password, "@"))
	}
	_, query, _ := strings.Cut(rest, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if isSecretParameter(name) && len(value) >= shortestSignature {
			secrets = append(secrets, value)
		}
	}
	for _, secret := range secrets {
		decoded, _ := url.PathUnescape(secret)
		s.Add(secret)
		s.Add(decoded)
	}
}

// AddDownload learns a URL whose proof may stand under any name, or in the user's place.
func (s *Secrets) AddDownload(address string) {
	s.addURL(address)
	_, rest, _ := strings.Cut(address, "://")
	_, rest = cutLogin(rest)
	place, _, _ := strings.Cut(rest, "?")
	s.mu.Lock()
	defer s.mu.Unlock()
	if place != "" && !slices.Contains(s.downloads, place) {
		s.downloads = append(s.downloads, place)
	}
}

// hideInDownload masks a download's URL as in a message. The task's secrets are masked in address already.
func (s *Secrets) hideInDownload(address string) string {
	s.mu.Lock()
	places := s.downloads
	s.mu.Unlock()
	if slices.ContainsFunc(places, func(place string) bool { return strings.Contains(address, s.known(place)) }) {
		return hideInURLs(address)
	}
	return address
}

// AddPasswordOf learns the password in the address of a server or a proxy.
func (s *Secrets) AddPasswordOf(address string) { s.Add(passwordOfAddress(address)) }
