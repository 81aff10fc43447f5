package python

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// SplitWords is shlex.split. Its errors complete the sentence "<option> ...", and do not quote the text.
func SplitWords(text string) (words []string, err error) {
	var word strings.Builder
	var quote rune
	var inWord, escaped bool
	for _, char := range text {
		switch {
		case escaped:
			if quote == '"' && char != '"' && char != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(char)
			escaped = false
		case char == '\\' && quote != '\'':
			escaped, inWord = true, true
		case quote != 0 && char == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(char)
		case char == '"' || char == '\'':
			quote, inWord = char, true
		case !strings.ContainsRune(" \t\r\n", char):
			word.WriteRune(char)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	switch {
	case escaped:
		return nil, errors.New("ends with a backslash that escapes nothing")
	case quote != 0:
		return nil, fmt.Errorf("has a %c that is never closed", quote)
	case inWord:
		words = append(words, word.String())
	}
	return words, nil
}

// SplitLines is str.splitlines, with which Ansible makes stdout_lines.
func SplitLines(text string) (lines []string) {
	for text != "" {
		end := strings.IndexFunc(text, endsLine)
		if end < 0 {
			return append(lines, text)
		}
		_, width := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			width++
		}
		lines, text = append(lines, text[:end]), text[end+width:]
	}
	return lines
}

func endsLine(char rune) bool {
	switch char {
	case '\n', '\r', '\v', '\f', '\x1c', '\x1d', '\x1e', '\u0085', '\u2028', '\u2029':
		return true
	}
	return false
}
