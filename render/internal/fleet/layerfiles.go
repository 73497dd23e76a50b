package fleet

import (
	"path"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/node"
)

// LayerFile is where a layer is stored.
type LayerFile struct {
	// Name is its path under tenants/, and Actual the path that links lead to.
	Name, Actual string
}

// ListLayers returns every layer of the fleet's own, also the groups that no tenant uses.
func (f *Fleet) ListLayers() (files []LayerFile) {
	layers, _ := f.listLayers("") // Load has reported the files that are no layer
	for _, l := range layers {
		files = append(files, LayerFile{l.file, l.actual})
	}
	return files
}

// ParseLayer reads a layer as it is written, without checking its fields.
func (f *Fleet) ParseLayer(file LayerFile) (data []byte, root *node.Node, findings diag.List) {
	if data, findings = readSmall(f.fsys, file.Actual, file.Name); findings == nil {
		root, findings = f.parseData(data, file.Name)
	}
	return data, root, findings
}

// NewTenantFile returns the name and the file of a tenant at a place such as "acme" or "eu/acme".
func (f *Fleet) NewTenantFile(place string) (name string, file LayerFile) {
	file.Name = "tenants/" + place + ".yaml"
	file.Actual = file.Name
	for dir := path.Dir(file.Name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if actual, _, err := resolve(f.fsys, dir); err == nil {
			file.Actual = path.Join(actual, strings.TrimPrefix(file.Name, dir))
			break
		}
	}
	return f.tenantName(&layer{file: file.Name}), file
}
