package adopt

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// valuesFile is a values file as Helm reads it, and as it was written.
type valuesFile struct {
	name, onDisk string
	values       manifest.Map
	written      []entry
	lines        int
}

func readValuesFile(name, onDisk string) (*valuesFile, diag.List) {
	file := &valuesFile{name: name, onDisk: onDisk}
	data, err := os.ReadFile(onDisk)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return file, diag.List{diag.New(diag.Input, diag.Pos{File: name}, "cannot read %s: %v", name, failure.Err)}
	}
	text, findings := fleet.Text(data, name)
	if findings != nil {
		return file, findings
	}
	if manifest.HasCiphertext(string(text)) {
		if encrypted := refuseCiphertext(text, name); encrypted != nil {
			return file, encrypted
		}
	}
	// The limits of a layer apply here too, before anything expands an alias.
	problems := fleet.CheckYAML(text, name)
	for _, d := range problems {
		if d.Code == diag.Limit {
			return file, diag.List{d}
		}
	}
	values, err := chartutil.ReadValues(data)
	if err != nil {
		return file, secret.Of(nil).Scrub(diag.List{unreadableValues(err, text, name, problems)}, secret.Files{name: text})
	}
	if err := manifest.CheckKeys(text, manifest.Map(values)); err != nil {
		return file, diag.List{diag.New(diag.Input, diag.Pos{File: name}, "%v", err).WithHint(manifest.AmbiguousKeyHint)}
	}
	file.values, file.written = wholeNumbers(values), entriesOf(text)
	for range bytes.Lines(text) {
		file.lines++
	}
	return file, secret.Of(nil, file.values).Scrub(file.misreadValues(text), secret.Files{name: text})
}

// unreadableValues says why Helm refuses a file, at the line where that is known.
func unreadableValues(err error, text []byte, name string, problems diag.List) diag.Diagnostic {
	pos := diag.Pos{File: name}
	beforeAction, _, hasAction := bytes.Cut(text, []byte("{{"))
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("```")):
		return diag.New(diag.Input, pos, "the file is wrapped in a Markdown code fence").WithHint("remove the ``` lines")
	case hasAction && strings.Contains(err.Error(), "invalid map key"):
		pos.Line = 1 + bytes.Count(beforeAction, []byte("\n"))
		return diag.New(diag.Input, pos, "the file is a template, not YAML").WithHint("render it first, or quote a value that starts with {{")
	case strings.Contains(err.Error(), "cannot unmarshal"):
		return diag.New(diag.Input, pos, "the file must hold a map of values").WithHint("write key: value lines, with a space after each colon")
	case strings.Contains(err.Error(), "unsupported value"):
		return diag.New(diag.Input, pos, "the file holds .inf or .nan, which Helm cannot read").WithHint("quote the value")
	case len(problems) > 0 && yaml.Unmarshal(text, new(yaml.Node)) != nil:
		return problems[0]
	}
	cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error converting YAML to JSON: "), ", value:")
	return diag.New(diag.Input, pos, "Helm cannot read the file: %s", strings.TrimPrefix(cause, "yaml: "))
}

// wholeNumbers returns a copy with int64 for each of Helm's float64 that is one.
func wholeNumbers(values manifest.Map) manifest.Map {
	return manifest.Fields(manifest.MapScalars(values, func(scalar any) any {
		if number, ok := scalar.(float64); ok && number == math.Trunc(number) && math.Abs(number) < 1<<63 {
			return int64(number)
		}
		return scalar
	}))
}
