package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

func TestEveryMissingReferenceIsReportedAfterTheHintsRunOut(t *testing.T) {
	var texts []string
	for i := range mostSearches {
		texts = append(texts, object("v1", "ConfigMap", fmt.Sprint("config-", i), "data: {key: a}"),
			object("v1", "Service", fmt.Sprint("idle-", i), "spec: {selector: {app: none}, ports: [{port: 80}]}"),
			object("v1", "Pod", fmt.Sprint("pod-", i), fmt.Sprintf(
				"spec: {volumes: [{configMap: {name: konfig-%d}}, {configMap: {name: config-%[1]d, items: [{key: kex}]}}]}", i)))
	}
	findings := only(diag.DanglingReference, Objects(tenant("acme"), parse(t, texts...)))
	if len(findings) != 3*mostSearches {
		t.Fatalf("%d findings, want %d", len(findings), 3*mostSearches)
	}
	for i, d := range findings {
		if isSearched := strings.Contains(d.Hint, "did you mean") || strings.Contains(d.Hint, "closest"); isSearched != (i < mostSearches) {
			t.Errorf("finding %d has the hint %q", i, d.Hint)
		}
	}
}
