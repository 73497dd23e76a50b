//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const reviewedApp = `package app

fleet: {name: "shop", kubeVersion: "1.34"}

#Config: {image: *"shop:1" | string, replicas: *2 | int, domain: *"example.com" | string, banner: *"" | string, id: *"" | string}

app: objects: web: {
	apiVersion: "apps/v1", kind: "Deployment", metadata: name: "web"
	spec: {
		replicas: config.replicas
		selector: matchLabels: app: "web"
		template: metadata: labels: app: "web"
		template: spec: containers: [{name: "web", image: config.image, env: [
			{name: "HOST", value: "\(tenant.name).\(config.domain)"},
			{name: "BANNER", value: config.banner},
			{name: "ID", value: config.id},
		]}]
	}
}
`

// reviewedFleet renders a fleet to out, and then changes the image and domain
// of all tenants, the ID of each, and the replicas and banner of t007.
func reviewedFleet(t *testing.T, tenants int, banner string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	before := map[string]string{"schema/app.cue": reviewedApp}
	after := map[string]string{"tenants/_defaults.yaml": `config: {image: "shop:2", domain: example.net}`}
	for i := range tenants {
		file := fmt.Sprintf("tenants/t%03d.yaml", i)
		before[file], after[file] = "", fmt.Sprintf("config: {id: id%d}", i)
	}
	after["tenants/t007.yaml"] = fmt.Sprintf("config: {id: id7, replicas: 5, banner: %q}", banner)
	writeFiles(t, dir, before)
	fleetgen(t, dir, "render").must(t)
	writeFiles(t, dir, after)
	return dir
}

func htmlDiff(t *testing.T, dir string) string {
	t.Helper()
	r := fleetgen(t, dir, "diff", "--dir", "out", "--format", "html")
	if r.status > 1 {
		t.Fatal(r)
	}
	return r.stdout
}

func changesShown(n int) string { return fmt.Sprintf(`all(".change").length == %d`, n) }

// busyFleet has 60 changes in each of 20 tenants, of which 10 are risks of one kind. In
// addition t001 has an error, t002 a warning, t003 is retired, t004 is the canary, and "newcomer" is new.
func busyFleet(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	files := map[string]string{
		"schema/app.cue": `package app

import "list"

fleet: {name: "shop", kubeVersion: "1.34"}
#Config: {edited: *false | bool, account: *"default" | string}

app: objects: {
	for i in list.Range(0, 50, 1) {
		"sa\(i)": {apiVersion: "v1", kind: "ServiceAccount", metadata: {name: "sa\(i)", if config.edited {labels: "key\(i)": "value\(i)"}}}
	}
	for i in list.Range(0, 10, 1) {
		"pod\(i)": {
			apiVersion: "v1", kind: "Pod", metadata: name: "pod\(i)"
			spec: containers: [{name: "main", image: "app\(i):\(config.edited)"}]
			if i == 0 {spec: serviceAccountName: config.account}
		}
	}
}
`,
		"tenants/_waves.yaml":    "waves: [{name: canary, release: dev}, {name: rest, release: dev}]",
		"tenants/_defaults.yaml": "wave: rest",
	}
	for i := range 20 {
		files[fmt.Sprintf("tenants/t%03d.yaml", i)] = ""
	}
	files["tenants/t002.yaml"], files["tenants/t004.yaml"] = "config: {account: nobody}", "wave: canary"
	writeFiles(t, dir, files)
	fleetgen(t, dir, "render").must(t)
	writeFiles(t, dir, map[string]string{
		"tenants/_defaults.yaml": "{wave: rest, config: {edited: true}}", "tenants/t001.yaml": "config: {edited: perhaps}",
		"tenants/t003.yaml": "retired: true", "tenants/newcomer.yaml": "",
	})
	return dir
}

// twoChangedFleets have tenants of the same names in different namespaces, and their earlier output in out/.
func twoChangedFleets(t *testing.T) string {
	dir := t.TempDir()
	write := func(domain string) {
		for _, name := range []string{"api", "web"} {
			writeFiles(t, filepath.Join(dir, name), map[string]string{
				"schema/app.cue": fmt.Sprintf(`package app
fleet: {name: %q, kubeVersion: "1.34"}
app: objects: settings: {apiVersion: "v1", kind: "ConfigMap", metadata: name: fleet.name, data: host: "\(tenant.namespace).%s.example.net"}
`, name, domain),
				"tenants/acme.yaml": "namespace: first-" + name, "tenants/globex.yaml": "namespace: second-" + name,
			})
		}
	}
	write("old")
	fleetgen(t, dir, "render").must(t)
	write("new")
	return dir
}

// TestHTMLDiff uses the page as a reviewer would. Its parts share one browser.
func TestHTMLDiff(t *testing.T) {
	const banner = `</script><img src=x onerror="document.body.remove()">`
	const desktop, phone = 1280, 390
	large, busy := htmlDiff(t, reviewedFleet(t, 1000, banner)), htmlDiff(t, busyFleet(t))
	shared := startBrowser(t)
	part := func(name string, test func(t *testing.T, b *browser)) {
		t.Run(name, func(t *testing.T) {
			shared.t = t
			test(t, shared)
		})
	}

	part("a large fleet", func(t *testing.T, b *browser) {
		if found := regexp.MustCompile(`https?://|<link|<script[^>]* src|@import|url\(`).FindString(large); found != "" {
			t.Errorf("the page is not self-contained: it holds %q", found)
		}
		b.open(large, "", desktop)
		b.expect(changesShown(5), fmt.Sprintf(`shows("1000 workloads will restart", "all 1000 tenants", "<tenant>.example.net", "t007", %q)`, banner),
			`all("img").length == 0`, `all(".overview thead a").length == 2`, `all("main *").length < 500`)
		background := func(scheme string) any {
			b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
			return b.eval("getComputedStyle(document.body).backgroundColor")
		}
		if dark := background("dark"); dark == background("light") {
			t.Errorf("the background is %s in light and dark", dark)
		}
	})

	part("several fleets", func(t *testing.T, b *browser) {
		b.open(htmlDiff(t, twoChangedFleets(t)), "", desktop)
		b.expect(`shows("api: 1 change in 2 tenants", "web: 1 change in 2 tenants", "<namespace>.new.example.net")`)
		b.fill("#tenant", "acme")
		b.expect(`shows("first-api.new.example.net", "first-web.new.example.net")`)
	})

	part("search", func(_ *testing.T, b *browser) {
		b.open(large, "", desktop)
		b.fill("#search", "REPLICAS")
		b.expect(changesShown(1), `shows("spec.replicas", "t007")`)
		b.fill("#search", "t500.example.net")
		b.expect(changesShown(1), `shows("t500.example.com", "t500.example.net")`)
		b.fill("#search", "t500")
		b.expect(changesShown(3), `shows("id500") && !shows("t007")`)
		b.open(large, "", desktop)
		b.fill("#tenant", "T500")
		b.expect(changesShown(3), `shows("t500.example.net", "id500")`)

		b.open(busy, "", desktop)
		b.fill("#search", "t001") // which gets no change
		b.expect(changesShown(0), `shows("perhaps")`)
		b.fill("#search", "canary key7")
		b.expect(changesShown(1), `all(".change", "t004").length == 1`)
		b.fill("#search", "nobody warning")
		b.expect(changesShown(0), `shows("dangling-reference")`)
		b.fill("#search", "removed pod3")
		b.expect(changesShown(1), `all(".change", "t003").length == 1`)
	})

	part("a tenant's name does not find what all but it get", func(t *testing.T, b *browser) {
		dir := reviewedFleet(t, 20, "")
		writeFiles(t, dir, map[string]string{"tenants/t009.yaml": `config: {image: "shop:1", domain: example.com, replicas: 3}`})
		b.open(htmlDiff(t, dir), "", desktop)
		b.expect(`shows("all but t009")`)
		b.fill("#search", "t009")
		b.expect(changesShown(1), `shows("spec.replicas")`)
	})

	part("links", func(_ *testing.T, b *browser) {
		b.open(busy, "#q=key49", desktop)
		id := b.eval(`all(".change", "key49")[0].id`).(string)
		isReached := `inView(all(".change.target", "key49")[0]) && document.activeElement.parentNode.id == "` + id + `"`
		b.click(".change .anchor", "")
		b.expect(`location.hash == "#q=key49&at=`+id+`"`, isReached)
		b.open(busy, "#at="+id, desktop) // beyond the first "Show more"
		b.expect(isReached)
	})

	part("Back and reload", func(_ *testing.T, b *browser) {
		b.open(busy, "", desktop)
		b.fill("#search", "label")
		b.click("button.more", "changes left")
		b.click(".change summary b", "sa40")
		b.eval("scrollBy(0, 123)")
		b.expect("history.state?.scroll == scrollY", "scrollY > 1000")
		samePlace := fmt.Sprintf(`scrollY == %v && all(".change").length == %v && search.value == "label" && !all(".change", "sa40")[0].open`,
			b.eval("scrollY"), b.eval(`all(".change").length`))
		b.reload()
		b.expect(samePlace)
		b.fill("#tenant", "t005")
		b.expect(`location.hash == "#tenant=t005&q=label" && !shows("t006")`)
		b.eval("history.back()")
		b.expect(samePlace, `document.getElementById("tenant").value == ""`)
		b.eval("history.back()")
		b.expect(`location.hash == "" && search.value == "" && shows("Overview")`)
	})

	part("errors, warnings and risks", func(_ *testing.T, b *browser) {
		b.open(busy, "", desktop)
		b.expect(`/1 error.*1 warning/.test(document.title)`, `shows("removed-tenant", "new-tenant", "newcomer", "7 image risks left")`)
		b.click("a.tile", "warning")
		b.expect(`document.activeElement.id == "warnings" && inView(document.activeElement)`)
		b.fill("#tenant", "t001")
		b.expect(`shows("tenant, not compared", "perhaps") && !shows("nobody")`)
		b.fill("#tenant", "t003")
		b.expect(`all(".alert", "the tenant's whole output is removed").length == 1`)
		b.fill("#tenant", "nothing")
		b.expect(`shows("No tenant has such a name")`)
	})

	part("keyboard", func(_ *testing.T, b *browser) {
		b.open(busy, "", desktop)
		b.press("Tab")
		b.expect(`document.activeElement.innerText == "Skip to the changes"`)
		b.press("Enter")
		b.expect(`document.activeElement.id == "changes" && inView(document.activeElement)`)
		b.press("Tab")
		b.expect(`document.activeElement.parentNode == all(".change")[0]`)
	})

	part("phone", func(_ *testing.T, b *browser) {
		b.open(busy, "#at=overview", phone)
		b.expect(`document.documentElement.scrollWidth <= innerWidth`)
		b.eval(`all(".overview")[0].scrollLeft = 1000`)
		b.expect(`inView(all(".overview tbody th")[0]) && inView(all(".overview tbody tr")[0].lastChild)`)
	})

	part("a rare value among many", func(t *testing.T, b *browser) {
		dir, files := reviewedFleet(t, 200, ""), map[string]string{}
		for i := range 199 {
			files[fmt.Sprintf("tenants/t%03d.yaml", i)] = fmt.Sprintf("config: {id: shared%d}", i%14)
		}
		writeFiles(t, dir, files)
		b.open(htmlDiff(t, dir), "", desktop)
		b.expect(changesShown(3), `shows("id199", "Show more: 7 values left")`)
	})

	part("a preview of one change to many objects", func(t *testing.T, b *browser) {
		dir := t.TempDir()
		app := `package app
fleet: {name: "shop", kubeVersion: "1.34"}
app: objects: {for n in ["a", "b", "c"] {(n): {apiVersion: "v1", kind: "ServiceAccount", metadata: {name: n, labels: chart: "old"}}}}
`
		writeFiles(t, dir, map[string]string{"schema/app.cue": app, "tenants/acme.yaml": "wave: all", "tenants/_waves.yaml": "waves: [{name: all, release: dev}]"})
		fleetgen(t, dir, "release", "1.0.0").must(t)
		writeFiles(t, dir, map[string]string{"tenants/_waves.yaml": "waves: [{name: all, release: 1.0.0}]"})
		fleetgen(t, dir, "render").must(t)
		writeFiles(t, dir, map[string]string{"schema/app.cue": strings.Replace(app, "old", "new", 1)})
		b.open(htmlDiff(t, dir), "", desktop)
		b.expect(changesShown(1), `all(".preview .change", "label chart on 3 objects").length == 1`, `document.title.includes("preview")`)
		b.click(".extra summary", "In 3 places")
		b.expect(`shows("ServiceAccount c")`)
	})
}
