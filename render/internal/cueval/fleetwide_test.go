package cueval

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

func TestTenantsLackOnlyTheTeamsThatNothingReads(t *testing.T) {
	for text, isRead := range map[string]bool{
		`fleet: teams: a: dir: "a", app: fleet.name`:                                                     false,
		`fleet: {branch: "b", teams: a: dir: branch}, app: 1`:                                            false,
		`import "list", for i in list.Range(0, 3, 1) {fleet: teams: "t\(i)": dir: fleet.name}, app: 1`:   false,
		`let dirs = ["a"], fleet: {teams: {for d in dirs {(d): dir: d}}, waive: [{check: "x"}]}, app: 1`: false,
		`fleet: teams: a: dir: "a", app: fleet.teams.a.dir`:                                              true,
		`fleet: teams: a: dir: "a", app: len(fleet)`:                                                     true,
		`fleet: teams: a: dir: "a", app: fleet["teams"]`:                                                 true,
		`F=fleet: teams: a: dir: "a", app: len(F)`:                                                       true,
		`fleet: {teams: a: dir: "a", branch: teams.a.dir}, app: fleet.branch`:                            true,
		`fleet: {T=teams: a: dir: "a", branch: T.a.dir}, app: fleet.branch`:                              true,
	} {
		files := fstest.MapFS{"schema/a.cue": {Data: []byte("package app\n" + text)}, "schema/b.cue": {Data: []byte("package app\nfleet: name: \"web\"")}}
		whole, findings := Compile("schema", files)
		lean, more := CompileForTenants("schema", files)
		if findings != nil || more != nil {
			t.Fatalf("%s: %v %v", text, findings, more)
		}
		whole, lean = whole.Fill(manifest.Map{}, manifest.Map{}), lean.Fill(manifest.Map{}, manifest.Map{})
		if got, want := fmt.Sprint(lean.Lookup("app")), fmt.Sprint(whole.Lookup("app")); got != want || lean.Value.Validate() != nil {
			t.Errorf("%s: app is %s, want %s; %v", text, got, want, lean.Value.Validate())
		}
		if lean.Lookup("fleet", "teams").Exists() != isRead || len(lean.TopConditions()) != len(whole.TopConditions()) {
			t.Errorf("%s: fleet is %v, with %d conditions", text, lean.Lookup("fleet"), len(lean.TopConditions()))
		}
	}
}
