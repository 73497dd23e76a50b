package helm

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/helm/engine"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// maxExponentProbes limits the probes that are used to tell equal numbers apart.
const maxExponentProbes = 16

var exponentForm = regexp.MustCompile(`\d(?:\.\d+)?e\+\d{2,3}`)

// exponentsIn finds numbers in exponent form in the strings of a text's objects.
// Outside a string the form is harmless: YAML reads it back as the number.
func exponentsIn(text string, objects []manifest.Object) []string {
	var found []string
	mayHaveOne := strings.Contains(text, "e+")
	search := func(text string) {
		if strings.Contains(text, "e+") {
			found = append(found, exponentForm.FindAllString(text, -1)...)
		}
	}
	for _, object := range objects {
		for _, value := range object.SecretValues() {
			search(value)
		}
		if mayHaveOne {
			eachScalar(object.Data, nil, func(_ fieldpath.Path, scalar any) {
				value, _ := scalar.(string)
				search(value)
			})
		}
	}
	return found
}

// printedIn returns the first template that printed a number with an exponent, or nil.
func (j *job) printedIn(outputs []engine.Output, number float64) *chart.File {
	for _, output := range outputs {
		if slices.Contains(j.parse(output).exponents, fmt.Sprint(math.Abs(number))) {
			return output.File
		}
	}
	return nil
}

// exponents reports the values that were printed as "2e+06". Several values may
// be equal, so a probe changes each one to see whether the output follows.
func (j *job) exponents(actual []engine.Output) diag.List {
	values, _ := chartutil.CoalesceValues(j.enabled, j.user) // the engine has merged them without an error
	var findings diag.List
	probes := 0
	eachScalar(manifest.Map(values), nil, func(field fieldpath.Path, scalar any) {
		number, _ := scalar.(float64)
		if math.Abs(number) < 1e6 || probes == maxExponentProbes || j.printedIn(actual, number) == nil {
			return
		}
		probes++
		changed, request := math.Nextafter(number, 2*number), j.request(engine.FirstProbe)
		request.Prepare = func(_ *chart.Chart, values manifest.Map) *chartutil.Capabilities {
			setScalar(values, field, changed)
			return j.capabilities
		}
		outputs, failure := j.source.engine.Render(request)
		if failure != nil {
			outputs, changed = actual, number
		}
		if template := j.printedIn(outputs, changed); template != nil {
			findings = append(findings, j.exponentFinding(template, field, number))
		}
	})
	return findings
}

func (j *job) exponentFinding(template *chart.File, field fieldpath.Path, number float64) diag.Diagnostic {
	// The user wrote a subchart's copy of a global at the top.
	isGlobal := func(step fieldpath.Step) bool { return step.Key == chartutil.GlobalKey }
	if i := slices.IndexFunc(field, isGlobal); i > 0 && field[i:].Lookup(j.user) != nil {
		field = field[i:]
	}
	field = valuesField.Join(field)
	d := diag.New(diag.ExponentNumber, j.Pos, "the chart prints %s, which is %s, as %v", field, diag.Value(strconv.FormatFloat(number, 'f', -1, 64)), number)
	if secret.IsWrittenIn(template.Data) || secret.IsPath(field) { // the exponent form is not a known spelling
		d = diag.New(diag.ExponentNumber, j.Pos, "the chart prints the number %s with an exponent", field)
	}
	d.Field, d.Subject = field, field.String()
	return j.source.places[template].addNote(d, 0, "printed by").
		WithHint("pass the value as a string, or convert it in the template with int64")
}

// setScalar replaces an existing value in place.
func setScalar(values manifest.Map, field fieldpath.Path, scalar any) {
	switch parent := field.Parent().Lookup(values).(type) {
	case manifest.Map:
		parent[field.Last().Key] = scalar
	case []any:
		parent[field.Last().Index] = scalar
	}
}
