package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/helm/engine"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

const (
	schemaFile = "values.schema.json"
	schemaURL  = "file:///" + schemaFile // as in Helm, so that relative references agree
)

// valuesSchema is a compiled values.schema.json. Helm's own check uses the same
// library, but compiles on every call and fetches what a schema refers to.
type valuesSchema struct {
	compiled *jsonschema.Schema // nil if it does not compile
	partial  bool               // it refers to schemas outside the file
	findings diag.List
	// accepted is a copy of some values that passed. It is nil if forChanges cannot take the schema.
	accepted *atomic.Pointer[manifest.Map]
}

// offline answers for every schema outside the file with one that allows everything.
type offline struct {
	blank manifest.Map
	asked []string
}

func (o *offline) Load(url string) (any, error) {
	o.asked = append(o.asked, url)
	return engine.CopyValue(o.blank), nil
}

func compileSchema(data []byte, at place) valuesSchema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		}
		return valuesSchema{findings: diag.List{at.diagnose(diag.Input, line, "not valid JSON: %v", err)}}
	}
	outside := &offline{blank: blankSchema(document)}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(outside)
	var s valuesSchema
	if !hasRecursiveRef(document) {
		s.accepted = &atomic.Pointer[manifest.Map]{}
	}
	if err = compiler.AddResource(schemaURL, document); err == nil {
		s.compiled, err = compiler.Compile(schemaURL)
	}
	if s.partial = len(outside.asked) > 0; s.partial {
		s.findings = diag.List{at.diagnose(diag.Chart, 0, "the chart's own schema was not fully checked: it refers to %s, which is not fetched",
			strings.TrimPrefix(slices.Min(outside.asked), "file:///")).WithHint("copy what it refers to into the file's $defs")}
	} else if err != nil {
		lines := strings.Split(strings.ReplaceAll(err.Error(), schemaURL, schemaFile), "\n")
		deepest := slices.MaxFunc(lines, func(a, b string) int { // in a tree of causes
			return cmp.Or(cmp.Compare(strings.Index(a, "- at"), strings.Index(b, "- at")), cmp.Compare(a, b))
		})
		s.findings = diag.List{at.diagnose(diag.Input, 0, "not a valid JSON schema: %s", strings.TrimLeft(deepest, " -"))}
	}
	return s
}

// blankSchema allows everything, and has a place for each pointer into another file.
func blankSchema(document any) manifest.Map {
	blank := manifest.Map{}
	eachScalar(document, nil, func(field fieldpath.Path, scalar any) {
		reference, _ := scalar.(string)
		file, pointer, found := strings.Cut(reference, "#/")
		if found && file != "" && field.Last().Key == "$ref" {
			pointer, _ = url.PathUnescape(pointer)
			keys := strings.Split(pointer, "/")
			for i := range keys {
				keys[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(keys[i])
			}
			if manifest.Get(blank, keys...) == nil {
				blank = manifest.Set(blank, manifest.Map{}, keys...)
			}
		}
	})
	return blank
}

// checkValues checks each chart's part of the values against its schema. field is
// the path of that part.
func (j *job) checkValues(c *chart.Chart, values manifest.Map, field fieldpath.Path) diag.List {
	var findings diag.List
	if file := rawFile(c, schemaFile); file != nil && c.Schema != nil {
		at := j.source.places[file]
		schema := j.source.schemas.Get(file, func() valuesSchema { return compileSchema(file.Data, at) })
		findings = slices.Clone(schema.findings)
		for _, v := range schema.violations(values) {
			path := field.Join(v.field)
			d := diag.New(diag.Render, j.Pos, "%s %s", path, v.problem)
			d.Field = path
			findings = append(findings, at.addNote(d, 0, "required by"))
		}
	}
	for _, subchart := range c.Dependencies() {
		if below := manifest.Fields(values, subchart.Name()); below != nil {
			findings = append(findings, j.checkValues(subchart, below, field.Key(subchart.Name()))...)
		}
	}
	return findings
}

type violation struct {
	field   fieldpath.Path
	problem string
}

// violations returns one for each value that fails.
func (s valuesSchema) violations(values manifest.Map) []violation {
	if s.compiled == nil || s.acceptsChanges(values) {
		return nil
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(values))
	if !failed {
		if s.accepted != nil {
			s.accepted.Store(new(manifest.Fields(engine.CopyValue(values))))
		}
		return nil
	}
	all := s.flatten(failure, values)
	slices.SortFunc(all, func(a, b violation) int {
		return cmp.Or(a.field.Compare(b.field), cmp.Compare(a.problem, b.problem))
	})
	return slices.CompactFunc(all, func(a, b violation) bool { return a.field.Equal(b.field) })
}

func (s valuesSchema) flatten(e *jsonschema.ValidationError, values manifest.Map) []violation {
	field := pathTo(values, e.InstanceLocation)
	each := func(keys []string, problem string) (all []violation) {
		for _, key := range keys {
			all = append(all, violation{field.Key(key), problem})
		}
		return all
	}
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		return each(k.Missing, "is required")
	case *kind.AdditionalProperties:
		return each(k.Properties, "is not a value that the chart takes")
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var all []violation
		for _, cause := range e.Causes {
			all = append(all, s.flatten(cause, values)...)
		}
		return all
	case *kind.Not, *kind.OneOf:
		if s.partial && len(e.Causes) == 0 {
			return nil // too much matched, perhaps only because of a blank schema
		}
	}
	return []violation{{field, describe(e.ErrorKind)}}
}

// describe explains a problem without the value, which may be secret.
func describe(problem jsonschema.ErrorKind) string {
	switch k := problem.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be of type %s, not %s", strings.Join(k.Want, " or "), k.Got)
	case *kind.Pattern:
		return "must match the pattern " + k.Want
	case *kind.Format:
		return "must have the format " + k.Want
	case *kind.Minimum:
		return "must be at least " + decimal(k.Want.Float64())
	case *kind.Maximum:
		return "must be at most " + decimal(k.Want.Float64())
	case *kind.AnyOf, *kind.OneOf:
		return "does not fit the forms that the chart takes"
	}
	text := problem.LocalizedString(message.NewPrinter(language.English))
	if rest, ok := strings.CutPrefix(text, "value must "); ok {
		return "must " + rest
	}
	return "breaks a rule: " + text
}

func decimal(number float64, _ bool) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// pathTo turns the library's location, in which an index is text, into a path.
func pathTo(value any, location []string) (field fieldpath.Path) {
	for _, key := range location {
		index, err := strconv.Atoi(key)
		if items := manifest.Items(value); err == nil && index >= 0 && index < len(items) {
			field, value = field.Index(index), items[index]
		} else {
			field, value = field.Key(key), manifest.Get(value, key)
		}
	}
	return field
}
