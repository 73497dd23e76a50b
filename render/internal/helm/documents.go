package helm

import (
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// parsed is the objects of one template's output or of one file in crds/.
type parsed struct {
	objects  []manifest.Object
	findings diag.List
	hooks    bool // whether any object was a hook, a test included
	// exponents are the numbers such as "2e+06" in the objects' strings.
	exponents []string
}

func (p parsed) onlyTests() bool { return p.hooks && len(p.objects) == 0 }

// parseOutput reads a template's output as kubectl would read it from
// `helm template`, which trims each document and ends it with one newline.
// That decides the last byte of a block scalar.
func parseOutput(text string, template *chart.File, at place, reader *manifest.Similar) parsed {
	var out parsed
	for _, document := range splitDocuments(text) {
		objects, findings := reader.Parse([]byte(document+"\n"), at.pos(0))
		if len(objects) == 1 && isTest(objects[0]) {
			findings = nil // only warnings, about an object that is dropped
		}
		for _, d := range findings {
			line := ""
			if d.Reason == manifest.InvalidYAML {
				d, line = withRenderedLine(d, document)
			}
			out.findings = append(out.findings, at.locate(d, lineThatWrites(template, line)))
		}
		for _, object := range objects {
			events := object.HookEvents()
			out.hooks = out.hooks || len(events) > 0
			if i := slices.IndexFunc(events, func(event string) bool { return !knownEvents[event] }); i >= 0 {
				d := object.Diagnose(diag.Chart, nil, "Helm 3 has no hook %q, so it leaves the object out", events[i])
				out.findings = append(out.findings, at.locate(d, 0).WithHint("correct or remove the annotation %s", manifest.HookAnnotation))
			} else if !isTest(object) {
				out.objects = append(out.objects, object)
			}
		}
	}
	out.exponents = exponentsIn(text, out.objects)
	return out
}

// withRenderedLine quotes the line that a YAML error is about, because the user
// has no file in which to look it up. It returns that line too, unless it is secret.
func withRenderedLine(d diag.Diagnostic, document string) (diag.Diagnostic, string) {
	d.Hint = "check the template's indentation, and pass values through quote or toYaml"
	// Read as a file of its own, the document gives the error's line as a position.
	// The parser names no line for an error on the first one.
	_, inFile := manifest.Parse([]byte(document+"\n"), diag.Pos{Line: 1})
	number := inFile[0].Line
	if lines := strings.Split(document, "\n"); number > 1 && number <= len(lines) && !secret.InLine("", lines, number) {
		return d.WithNote("that line is: %s", strings.TrimSpace(lines[number-1])), lines[number-1]
	}
	return d, ""
}

// lineThatWrites finds the one line of a template that starts with a rendered
// line's indentation and key, or returns 0.
func lineThatWrites(template *chart.File, rendered string) (found int) {
	key, _, hasKey := strings.Cut(rendered, ":")
	if !hasKey {
		return 0
	}
	for i, line := range strings.Split(string(template.Data), "\n") {
		if strings.HasPrefix(line, key+":") {
			if found > 0 {
				return 0
			}
			found = i + 1
		}
	}
	return found
}

// splitDocuments cuts where Helm's SplitManifests does, without its slow regular expression.
func splitDocuments(text string) (documents []string) {
	const spaces = " \t\n\f\r"
	text = strings.TrimPrefix(strings.TrimSpace(text), "---")
	for text != "" {
		var document string
		if document, text, _ = strings.Cut(strings.TrimLeft(text, spaces), "\n---"); document != "" {
			documents = append(documents, strings.TrimSpace(document))
		}
	}
	return documents
}

// parseCRDs reads a file of crds/, which Helm prints as it is, plus a newline.
func parseCRDs(data []byte, at place) parsed {
	objects, findings := manifest.Parse(append(slices.Clip(data), '\n'), at.pos(1))
	for i, d := range findings {
		findings[i] = at.locate(d, d.Line)
	}
	for i := range objects {
		objects[i].InCRDFolder = true
	}
	return parsed{objects: objects, findings: findings}
}

var knownEvents = map[string]bool{
	"pre-install": true, "post-install": true, "pre-upgrade": true, "post-upgrade": true,
	"pre-delete": true, "post-delete": true, "pre-rollback": true, "post-rollback": true,
	"test": true, "test-success": true,
}

// isTest reports whether an object is a hook for no event but a test.
func isTest(o manifest.Object) bool {
	events := o.HookEvents()
	return len(events) > 0 && !slices.ContainsFunc(events, func(event string) bool { return !strings.HasPrefix(event, "test") })
}

// published leaves out the hooks that a later step drops, so that nothing is
// reported about objects that no cluster will see.
func (j *job) published(objects []manifest.Object) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool {
		return o.IsHook() && (j.DropHooks || !j.ByHelm && !o.IsDeployHook())
	})
}
