package spec

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	wordToken   // text in quotes, such as 'tanh'
	symbolToken // any other character, or one of ** <= >= == !=
)

// A token is one piece of a formula. The text of a pasted symbol, such as ×, is its ASCII spelling.
type token struct {
	kind       tokenKind
	text       string
	start, end int // byte offsets in the formula
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// A lexer cuts text into tokens. It never fails: the parser reports the symbols that it does not know.
type lexer struct {
	text string
	at   int
}

// IsFormula reports whether text uses the variable x.
func IsFormula(text string) bool {
	l := lexer{text: text}
	for t := l.next(); t.kind != endToken; t = l.next() {
		if t.kind == nameToken && t.text == "x" {
			return true
		}
	}
	return false
}

func (l *lexer) next() token {
	l.skip(unicode.IsSpace)
	start := l.at
	kind, spelling := l.scan()
	if spelling == "" {
		spelling = l.text[start:l.at]
	}
	return token{kind, spelling, start, l.at}
}

// scan moves past one token. It returns a spelling only if that is not the text itself.
func (l *lexer) scan() (kind tokenKind, spelling string) {
	rest := l.text[l.at:]
	c, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return endToken, ""
	case isDigit(c) || c == '.' && len(rest) > 1 && isDigit(rune(rest[1])):
		l.scanNumber()
		return numberToken, ""
	case isNameRune(c):
		l.skip(isNameRune)
		return nameToken, ""
	case c == '\'' || c == '"':
		if length := strings.IndexRune(rest[1:], c); length > 0 {
			l.at += length + 2
			return wordToken, rest[1 : 1+length]
		}
	case strings.HasPrefix(rest, "**"):
		l.at += 2
		return symbolToken, "^"
	case strings.ContainsRune("<>=!", c) && strings.HasPrefix(rest[1:], "="):
		size = 2
	}
	l.at += size
	switch c {
	case 'σ':
		return nameToken, "sigmoid"
	case 'π':
		return nameToken, "pi"
	case '·', '⋅', '×', '∗':
		spelling = "*"
	case '÷':
		spelling = "/"
	case '−', '–':
		spelling = "-"
	case '≤':
		spelling = "<="
	case '≥':
		spelling = ">="
	}
	return symbolToken, spelling
}

// scanNumber moves past a decimal or hexadecimal number. The parser checks its digits.
func (l *lexer) scanNumber() {
	digits, exponent := "0123456789._", "eE"
	if rest := strings.ToLower(l.text[l.at:min(l.at+3, len(l.text))]); len(rest) == 3 && rest[:2] == "0x" && strings.Contains("0123456789abcdef.", rest[2:]) {
		digits, exponent = digits+"abcdefABCDEF", "pP"
		l.at += 2
	}
	l.skip(func(c rune) bool { return strings.ContainsRune(digits, c) })
	if rest := l.text[l.at:]; len(rest) > 1 && strings.Contains(exponent, rest[:1]) {
		unsigned := strings.TrimPrefix(strings.TrimPrefix(rest[1:], "+"), "-")
		if unsigned != "" && isDigit(rune(unsigned[0])) {
			l.at += len(rest) - len(unsigned)
			l.skip(isDigit)
		}
	}
}

func (l *lexer) skip(matches func(rune) bool) {
	l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[l.at:], matches))
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

// σ and π are whole names, so that xσ(x) gets the advice to write x*σ(x).
func isNameRune(c rune) bool {
	return c == '_' || isDigit(c) || unicode.IsLetter(c) && c != 'σ' && c != 'π'
}
