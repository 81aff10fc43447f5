package shown

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"settle/pkg/ansible/mask"
	"settle/pkg/jsontree"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/web"
)

// Refused holds the keys that a result has when the API server has refused a request.
type Refused struct {
	Reason string `json:"reason,omitempty" returned:"when the API server refuses" doc:"The HTTP status in words, such as Conflict or Unprocessable Entity."`
	Status int    `json:"status,omitempty" returned:"when the API server refuses" doc:"The HTTP status, such as 422."`
	Error  int    `json:"error,omitempty" returned:"when the API server refuses" doc:"The same as status."`
}

// RefusedBy gives the keys for err, or the zero value if the server has not answered.
func RefusedBy(err error) Refused {
	code := web.Status(err)
	return Refused{Reason: http.StatusText(code), Status: code, Error: code}
}

// quotedCharacter matches where the server's JSON parser quotes the place at which a value stops being JSON.
var quotedCharacter = pattern.Lazy(`(invalid character) '(?:[^'\\]|\\.)+'`)

type scrubbed struct {
	error
	text string
}

func (s scrubbed) Error() string { return s.text }
func (s scrubbed) Unwrap() error { return s.error }

// Refusal takes every value of the Secrets out of the words of err, and keeps what err wraps. Give it the definition
// and the live object. Other objects among secrets are ignored, and a nil err stays nil.
func Refusal(err error, secrets ...jsontree.Tree) error {
	if err == nil || !slices.ContainsFunc(secrets, IsSecret) {
		return err
	}
	text := quotedCharacter().ReplaceAllString(err.Error(), "$1")
	names := namesOf(secrets)
	for _, form := range allForms(secrets) {
		// Stars in place of the name or a key would hide what is wrong, and tell the value.
		if !slices.Contains(names, form) {
			text = scrub(text, form, slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, form) }))
		}
	}
	return scrubbed{err, text}
}

// allForms lists each value as a message may spell it, longest first.
func allForms(secrets []jsontree.Tree) (forms []string) {
	for _, secret := range lists.Keep(secrets, IsSecret) {
		for _, value := range entriesOf(secret) {
			forms = append(append(forms, value.clear, strings.TrimSpace(value.clear), value.encoded), value.parts()...)
		}
	}
	// A value is escaped in the object's JSON, again in an annotation's, and again where a message quotes that.
	for range 3 {
		for _, form := range forms {
			quoted := strconv.Quote(form)
			encoded, _ := json.Marshal(form)
			if len(quoted) < 4*longestSplit {
				forms = append(forms, quoted[1:len(quoted)-1], string(encoded[1:len(encoded)-1]))
			}
		}
		slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
		forms = slices.Compact(forms)
	}
	return slices.DeleteFunc(forms, func(form string) bool { return strings.TrimSpace(form) == "" })
}

// scrub puts stars for form. One that is short, or is part of a name, must stand as a word of its own.
func scrub(text, form string, inName bool) string {
	if len(form) >= shortestWord && !inName {
		return strings.ReplaceAll(text, form, mask.Stars)
	}
	joins := func(r rune, _ int) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || inName && strings.ContainsRune("-_./", r)
	}
	var kept strings.Builder
	done := 0
	for from := 0; ; {
		at := strings.Index(text[from:], form)
		if at < 0 {
			return kept.String() + text[done:]
		}
		start, end := from+at, from+at+len(form)
		if !joins(utf8.DecodeLastRuneInString(text[:start])) && !joins(utf8.DecodeRuneInString(text[end:])) {
			kept.WriteString(text[done:start] + mask.Stars)
			done = end
		}
		from = end
	}
}
