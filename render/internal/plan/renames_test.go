package plan

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/limit"
)

func TestALayerMayUseEitherNameOfARenamedSetting(t *testing.T) {
	for _, c := range []struct{ renames, schema, defaults, own, want string }{
		{`a: "b"`, `b: int`, ``, `a: 1`, `{"b":1}`},
		{`a: "b"`, `a: int`, ``, `b: 1`, `{"a":1}`},
		{`a: "b"`, `b: int`, `b: 1`, `a: 2`, `{"b":2}`},
		{`a: "b"`, `a: *7 | int`, `a: 1`, `b: null`, `{"a":7}`},
		{`a: "b"`, `b: string`, ``, `a: 1.10`, `{"b":"1.10"}`},
		{`a: "b"`, `b: int`, ``, `a: 1, b: 2`, `sets both a and b`},
		{`a: "b"`, `b?: int, ...`, ``, `a: 1`, `{"b":1}`},
		{`a: "b"`, `a?: int, ...`, ``, `b: 1`, `{"a":1}`},
		{`a: "b"`, `...`, ``, `a: 1`, `{"a":1,"b":1}`},
		{`"x.a": "x.b"`, `x: {[string]: int}`, ``, `x: {a: 1}`, `{"x":{"a":1,"b":1}}`},
		{`"db.host": "database.host"`, `database: host: string`, ``, `db: {host: h}`, `{"database":{"host":"h"}}`},
		{`"db.host": "host"`, `db?: port?: int, host?: string`, `db: {host: h}`, `db: null`, `{}`},
		{`"db.host": "host"`, `db?: host?: string`, `host: h`, `db: null`, `{}`},
		{`b: "a", c: "b"`, `a: int`, ``, `c: 1`, `{"a":1}`},
		{`b: "a", c: "b"`, `c: int`, ``, `a: 1`, `{"c":1}`},
		{`b: "a", c: "b"`, `b: int`, ``, `c: 1`, `{"b":1}`},
		{`db: "database", "db.host": "database.name"`, `db: {host: string, port: int}`, ``, `database: {name: h, port: 1}`, `{"db":{"host":"h","port":1}}`},
		{`db: "database", "db.host": "database.name"`, `database: {name: string, port: int}`, ``, `db: {host: h, port: 1}`, `{"database":{"name":"h","port":1}}`},
		{`image: "image.name"`, `image: name: string`, ``, `image: i`, `{"image":{"name":"i"}}`},
		{`image: "image.name"`, `image: string`, ``, `image: {name: i}`, `{"image":"i"}`},
		{`"image.name": "image"`, `image: name: string`, ``, `image: i`, `{"image":{"name":"i"}}`},
		{`"image.name": "image"`, `image: {name: string, tag: string}`, ``, `image: {name: i, tag: t}`, `{"image":{"name":"i","tag":"t"}}`},
		{`"image.name": "image"`, `image: string`, ``, `image: {name: i}`, `{"image":"i"}`},
		{`"config.a": "config.b"`, `b: int`, ``, `a: 1`, `{"b":1}`},
		{`"config.a": "config.b"`, `config: b: int, a: int`, ``, `a: 1, config: {a: 2}`, `{"a":1,"config":{"b":2}}`},
		{`a: "b", b: "a"`, `a: int`, ``, `a: 1`, `back to itself`},
		{`a: "c", b: "c"`, `c: int`, ``, `c: 1`, `two settings are renamed to c`},
		{`"a[0]": "b"`, `b: int`, ``, `b: 1`, `cannot be renamed`},
	} {
		files := fleetFiles("fleet: renamedSettings: {"+c.renames+"}\n#Config: {"+c.schema+"}", "config: {"+c.own+"}")
		files["tenants/_defaults.yaml"] = &fstest.MapFile{Data: []byte("config: {" + c.defaults + "}")}
		var got []byte
		if f, err := fleet.Load(t.Context(), files, limit.Default()); err != nil {
			got = []byte(err.Error())
		} else if p, findings := NewEvaluator(f).Plan(f.Tenant("acme")); findings != nil {
			got = []byte(findings.Error())
		} else if got, err = json.Marshal(p.Charts[0].Values[0]); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
