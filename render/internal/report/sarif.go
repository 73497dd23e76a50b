package report

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version,omitempty"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifRule struct {
	ID                   diag.Code `json:"id"`
	ShortDescription     sarifText `json:"shortDescription"`
	FullDescription      sarifText `json:"fullDescription"`
	Help                 sarifText `json:"help"`
	DefaultConfiguration struct {
		Level diag.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifResult struct {
	RuleID     diag.Code       `json:"ruleId"`
	RuleIndex  int             `json:"ruleIndex"`
	Level      diag.Severity   `json:"level"`
	Message    sarifText       `json:"message"`
	Locations  []sarifLocation `json:"locations"`
	Properties struct {
		Tenants []string `json:"tenants,omitempty"`
		Kind    string   `json:"kind,omitempty"`
		Name    string   `json:"name,omitempty"`
		Field   string   `json:"field,omitempty"`
	} `json:"properties,omitzero"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine   int `json:"startLine"`
			StartColumn int `json:"startColumn,omitempty"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// SARIF writes findings as a SARIF 2.1.0 log, for code scanning.
func (p Printer) SARIF(w io.Writer, findings diag.List) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "fleetgen", p.Version, []sarifRule{}
	for _, d := range findings {
		d = fromRoot(d)
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == d.Code })
		if index < 0 {
			index, driver.Rules = len(driver.Rules), append(driver.Rules, newSARIFRule(d.Code))
		}
		result := sarifResult{
			RuleID: d.Code, RuleIndex: index, Level: d.Severity,
			Message: sarifMessage(summary(d)), Locations: []sarifLocation{p.sarifLocation(d.Pos)},
		}
		result.Properties.Tenants = d.Tenants
		result.Properties.Kind, result.Properties.Name, result.Properties.Field = d.Kind, d.Name, d.Field.String()
		run.Results = append(run.Results, result)
	}
	return WriteJSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func newSARIFRule(code diag.Code) sarifRule {
	text := ruleTexts[code]
	rule := sarifRule{ID: code, ShortDescription: sarifText{text.title}, FullDescription: sarifText{text.description}, Help: sarifText{text.help}}
	rule.DefaultConfiguration.Level = code.DefaultSeverity()
	return rule
}

// sarifMessage keeps text from being read as a placeholder, "{0}", or a link, "[text](target)".
func sarifMessage(text string) sarifText {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

// sarifLocation always gives a file and a line, which GitHub requires: failing
// all else, the fleet's folder and the first line.
func (p Printer) sarifLocation(pos diag.Pos) sarifLocation {
	address := url.URL{Path: p.inRepository(cmp.Or(pos.File, "."))}
	if isAbsolute(address.Path) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	var location sarifLocation
	location.PhysicalLocation.ArtifactLocation.URI = address.String()
	location.PhysicalLocation.Region.StartLine = max(pos.Line, 1)
	location.PhysicalLocation.Region.StartColumn = pos.Column
	return location
}
