package review

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/diff"
	"github.com/fleetgen/fleetgen/render/internal/git"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

const app = `package app
fleet: {name: "shop", kubeVersion: "1.34"}
#Config: color: string | *"red"
app: objects: c: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "c", data: color: config.color}
`

// testFleet is a committed fleet with the tenants acme and globex.
type testFleet struct {
	t   *testing.T
	dir string
}

func newFleet(t *testing.T) testFleet {
	for _, variable := range os.Environ() { // a git hook may be running the tests
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	f := testFleet{t, t.TempDir()}
	f.write("schema/app.cue", app)
	f.write("tenants/acme.yaml", "")
	f.write("tenants/globex.yaml", "")
	f.git("init", "-b", "main")
	f.commit()
	return f
}

func (f testFleet) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f testFleet) write(name, text string) {
	f.must(os.MkdirAll(filepath.Dir(filepath.Join(f.dir, name)), 0o755))
	f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o644))
}

func (f testFleet) git(args ...string) {
	f.t.Helper()
	if out, err := exec.Command("git", append([]string{"-C", f.dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput(); err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (f testFleet) commit() {
	f.git("add", "-A")
	f.git("commit", "-m", "Edit")
}

func (f testFleet) compile() *compile.Result {
	result, err := compile.Compile(f.t.Context(), os.DirFS(f.dir), compile.Options{})
	f.must(err)
	return result
}

func (f testFleet) publish() {
	repo, err := git.Open(f.t.Context(), f.dir)
	f.must(err)
	defer repo.Close()
	head, err := repo.Head(f.t.Context())
	f.must(err)
	_, err = output.Branch{Repo: repo, Name: "rendered", Source: git.Source{Commit: head}}.Publish(f.t.Context(), f.compile())
	f.must(err)
}

func (f testFleet) diff(options Options) *diff.Report {
	f.t.Helper()
	w, err := workspace.Find(f.dir)
	f.must(err)
	options.WorkDir = f.dir
	reports, err := Diff(f.t.Context(), workspace.Alone(w), options)
	f.must(err)
	return reports[0]
}

func wantNote(t *testing.T, report *diff.Report, words string) {
	t.Helper()
	if len(report.Notes) != 1 || !strings.Contains(report.Notes[0], words) {
		t.Errorf("got the notes %q, want one with %q", report.Notes, words)
	}
}

func TestEveryBaselineShowsTheSameChange(t *testing.T) {
	f := newFleet(t)
	f.publish()
	_, err := output.Folder{Dir: filepath.Join(f.dir, "out")}.Write(t.Context(), f.compile())
	f.must(err)
	f.write("tenants/acme.yaml", "config: {color: blue}")
	for _, options := range []Options{{}, {Dir: "out"}, {Base: "HEAD"}} {
		report := f.diff(options)
		if len(report.Changes) != 1 || report.Notes != nil || report.Changes[0].Field != "data.color" || !cmp.Equal(report.Changes[0].Tenants, []string{"acme"}) {
			t.Errorf("%s: got %+v and the notes %q", report.Baseline, report.Changes, report.Notes)
		}
	}
}

func TestNotesSayWhyADiffIsLargerThanTheEdit(t *testing.T) {
	f := newFleet(t)
	wantNote(t, f.diff(Options{}), "branch rendered does not exist yet")
	f.publish()
	f.write("tenants/acme.yaml", "config: {colour: blue}")
	f.commit()
	f.write("tenants/acme.yaml", "config: {color: blue}")
	wantNote(t, f.diff(Options{Base: "HEAD"}), "HEAD does not render acme")
	wantNote(t, f.diff(Options{}), "lags 1 commit behind")
	f.commit()
	f.publish()
	f.git("switch", "--detach", "HEAD~2")
	if notes := f.diff(Options{}).Notes; len(notes) == 0 || !strings.Contains(notes[0], "has 2 commits to the fleet that this checkout lacks") {
		t.Errorf("got the notes %q", notes)
	}
}

func TestABrokenFleetGivesAFailedReport(t *testing.T) {
	f := newFleet(t)
	f.write("schema/app.cue", "package app\n{")
	if report := f.diff(Options{}); !report.Failed || !report.Diagnostics.HasErrors() {
		t.Errorf("got %+v", report)
	}
}

func TestEditWarnsOnlyOfWhatItAdds(t *testing.T) {
	f := newFleet(t)
	before := f.compile()
	f.must(os.Remove(filepath.Join(f.dir, "tenants/globex.yaml")))
	after := f.compile()
	warning := func(file, name string) diag.Diagnostic {
		d := diag.New(diag.Input, diag.Pos{File: file}, "%s is odd", name)
		d.Severity = diag.Warning
		return d
	}
	before.Diagnostics = diag.List{warning("releases/1.0.0/app.cue", "old")}
	after.Diagnostics = diag.List{warning("releases/2.0.0/app.cue", "old"), warning("releases/2.0.0/app.cue", "new")}
	report, err := Edit(before, after)
	f.must(err)
	var got []string
	for _, d := range report.Diagnostics {
		got = append(got, string(d.Severity)+" "+string(d.Code)+" "+d.Subject)
	}
	if diff := cmp.Diff([]string{"warning input new", "warning removal "}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
