package fleet

import (
	"crypto/sha256"
	"errors"
	"path"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// textFile is a file that a layer refers to.
type textFile struct {
	path     string
	text     string
	digest   [sha256.Size]byte
	findings diag.List
	err      error
}

// referredPath resolves a path under a layer's "files" against that layer.
func referredPath(n *node.Node) string {
	return path.Join(path.Dir(n.Pos.File), strings.ReplaceAll(n.Text(), `\`, "/"))
}

func (t *Tenant) readFiles(files *node.Node) (findings diag.List) {
	t.files = map[string]textFile{}
	for _, name := range files.Keys() {
		n := files.Get(name)
		target := referredPath(n)
		if path.IsAbs(n.Text()) || !t.fleet.holds(target) {
			findings = append(findings, diag.New(diag.Input, n.Pos, "%q is outside the fleet", n.Text()).
				WithHint("give a path relative to this layer, such as _files/%s", path.Base(target)))
			continue
		}
		if refusal := t.fleet.checkTeamFile(n); t.fleet.isError(t.Name, refusal) {
			findings = append(findings, refusal...)
			continue
		}
		file := t.fleet.textFile(target)
		if file.err != nil {
			d := unreadable(target, file.err).WithHint("the path is relative to the layer that gives it")
			d.Pos = n.Pos
			findings = append(findings, d)
		}
		findings = append(findings, file.findings...)
		t.files[name] = file
	}
	return findings
}

// textFile reads a file once, however many tenants share it.
func (f *Fleet) textFile(name string) textFile {
	return f.texts.Get(name, func() textFile {
		actual, info, err := f.resolve(name)
		if err == nil && info.IsDir() {
			err = errors.New("it is a folder")
		}
		if err != nil {
			return textFile{err: err}
		}
		data, findings := readSmall(f.fsys, actual, name)
		if findings == nil {
			data, findings = Text(data, name)
		}
		return textFile{path: actual, text: string(data), digest: sha256.Sum256(data), findings: findings}
	})
}
