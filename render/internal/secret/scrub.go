package secret

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// Scrub returns the findings without secrets, and with long values cut short.
// Besides the known secrets, it hides what a finding's own field or source line
// shows to be secret. So it is useful on a nil set too, as for a file that does
// not parse. source has the files that the findings name, and can be nil.
func (v *Values) Scrub(findings diag.List, source fs.FS) diag.List {
	findings = slices.Clone(findings)
	files := Source{FS: source}
	// One line of JSON can have hundreds of secrets, and a finding for each.
	byLine := map[diag.Pos]lineSecrets{}
	for i, d := range findings {
		line, seen := byLine[d.WholeLine()]
		if !seen {
			line = v.inLine(&files, d.Pos)
			byLine[d.WholeLine()] = line
		}
		quoted := slices.DeleteFunc(quotedSecrets(d, line), v.NamesSecret)
		if line.text != "" {
			// A patch of a Secret that does not apply leaves no payload to recognise.
			isPatch := d.Kind == "Secret" && d.Code == diag.Render && isLayer(d.File)
			d.HideLine = d.HideLine || line.hasSecret || IsField(d.Kind, d.Field) && d.Column > 0 || isPatch ||
				(*Values)(nil).With(quoted...).Hide(line.text) != line.text
		}
		findings[i] = shorten(line.known.quotedIn(d).With(quoted...).scrub(d))
	}
	return findings
}

// lineSecrets is what one source line adds to the known secrets.
type lineSecrets struct {
	text      string
	parts     []string // that look secret
	known     *Values  // with those parts
	hasSecret bool
}

func (v *Values) inLine(files *Source, pos diag.Pos) lineSecrets {
	line := lineSecrets{parts: files.secretParts(pos)}
	if lines := files.linesFor(pos); lines != nil {
		line.text = lines[pos.Line-1]
	}
	var found []string
	for _, part := range line.parts {
		if part = unquote(part); len(part) >= shortestWord && isLiteral(part) && !v.NamesSecret(part) {
			found = append(found, part)
		}
	}
	line.known = v.With(found...)
	line.hasSecret = found != nil || v.Hide(line.text) != line.text
	return line
}

// quotedIn narrows the set to the spellings that may be in a finding, which saves
// searching each of its texts for all of them.
func (v *Values) quotedIn(d diag.Diagnostic) *Values {
	if v == nil {
		return nil
	}
	texts := []string{d.Message, d.Hint, d.Name, d.Subject, d.GeneralSubject, d.Value, string(d.Reason)}
	for _, step := range d.Field {
		texts = append(texts, step.Key)
	}
	for _, note := range d.Notes {
		texts = append(texts, note.Text)
	}
	all, narrowed := strings.Join(texts, "\n"), &Values{}
	for text, s := range v.spellings {
		if strings.Contains(all, text[:min(len(text), shortestStart)]) {
			narrowed.put(text, s)
		}
	}
	return narrowed
}

// shorten keeps a long value from burying the rest of its finding.
func shorten(d diag.Diagnostic) diag.Diagnostic {
	// Other quotations get more room, as they may be the rule that was broken.
	const longestValue, longestQuotation = 70, 300
	shortenAll := func(text string) string {
		if len(text) <= longestQuotation {
			return text
		}
		return quotation().ReplaceAllStringFunc(text, func(quote string) string { return cut(quote, longestQuotation) })
	}
	d.Message = shortenAll(strings.Replace(d.Message, d.Value, cut(d.Value, longestValue), 1))
	d.Notes = slices.Clone(d.Notes)
	for i := range d.Notes {
		d.Notes[i].Text = shortenAll(d.Notes[i].Text)
	}
	return d
}

func cut(value string, longest int) string {
	text := []rune(unquote(value))
	switch {
	case len(text) <= longest+len("..."):
		return value
	case value[0] == '"':
		return strconv.Quote(string(text[:longest]) + "...")
	}
	return string(text[:longest]) + "..."
}

// quotation matches where a message can quote its input: in quotes, or as a YAML tag or alias.
var quotation = pattern("\"(?:[^\"\\\\]|\\\\.)*\"|\\B'[^']*'|`[^`]*`|\\B[!*&]\\S+")

// quotedSecrets returns the secrets that a finding quotes from its source line.
func quotedSecrets(d diag.Diagnostic, line lineSecrets) (found []string) {
	isPart := func(text string) bool {
		if text == d.Field.Last().Key && (strings.Contains(line.text, `"`+text+`":`) || IsKey(text) && strings.Contains(line.text, "{"+text+": ")) {
			return false // a key in quotes, or a map's first key, is not the rest of a value
		}
		return slices.ContainsFunc(line.parts, func(part string) bool { return strings.Contains(part, text) })
	}
	if value := unquote(d.Value); isLiteral(value) && IsField(d.Kind, d.Field) && value != d.Field.Last().Key {
		found = append(found, value)
	}
	// A comma or a missing space turns a part of a value into a key.
	quotes := []string{d.Value, d.Field.Last().Key}
	texts := []string{d.Message, d.Hint}
	for _, note := range d.Notes {
		texts = append(texts, note.Text)
	}
	for _, text := range texts {
		quotes = append(quotes, quotation().FindAllString(text, -1)...)
		found = append(found, inConnectionStrings(text)...)
	}
	for _, quote := range quotes {
		quote = unquote(quote)
		found = append(found, InText(quote)...)
		if strings.Trim(quote, `{}[],:"' `) != "" && isPart(quote) {
			found = append(found, quote)
		}
	}
	return slices.DeleteFunc(found, func(text string) bool { return !isLiteral(text) })
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `"'`) {
		return text[1:last]
	}
	return text
}

func (v *Values) scrub(d diag.Diagnostic) diag.Diagnostic {
	if v.IsEmpty() {
		return d
	}
	hide := v.Hide
	if d.Field.Last().Key == "image" {
		hide = v.HideInName
	}
	// A number of one or two digits is recognised only as the offending value.
	if hidden := hide(d.Value); hidden != d.Value {
		if at := strings.LastIndex(d.Message, d.Value); at >= 0 {
			d.Message = d.Message[:at] + hidden + d.Message[at+len(d.Value):]
		}
		d.Value = hidden
	}
	d.Message, d.Hint, d.Subject, d.GeneralSubject = hide(d.Message), hide(d.Hint), hide(d.Subject), hide(d.GeneralSubject)
	d.Reason = diag.Reason(v.HideInName(string(d.Reason))) // some are taken from a library's words
	d.Notes, d.Field = slices.Clone(d.Notes), slices.Clone(d.Field)
	for i := range d.Notes {
		d.Notes[i].Text = hide(d.Notes[i].Text)
	}
	for i := range d.Field {
		d.Field[i].Key = v.HideInName(d.Field[i].Key)
	}
	d.Name = v.HideInObjectName(d.Name)
	return d
}
