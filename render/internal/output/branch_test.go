package output

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetgen/fleetgen/render/internal/git"
)

var twoTenantFiles = []string{
	".fleetgen/shop.index", "acme/configmap-a.yaml", "acme/configmap-b.yaml", "eu/west/globex/configmap-a.yaml", "hydrator.metadata",
}

func TestBranchHistory(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			c := newSource(t, "--object-format="+format)
			first := c.publish(Branch{}, twoTenants("1"))
			expect(t, "tip", c.git("rev-parse", "rendered"), first.Commit)
			expect(t, "files", c.files(), twoTenantFiles)
			expect(t, "parents and author", c.git("log", "--format=%P|%an", "rendered"), "|fleetgen")
			again := c.publish(Branch{}, twoTenants("1"))
			expect(t, "the same source again", []any{again.Commit, again.Committed}, []any{first.Commit, false})

			source := c.commit("tenants/acme.yaml", "# changed")
			c.git("config", "user.name", "Release Bot")
			c.git("config", "user.email", "bot@example.com")
			second := c.publish(Branch{}, fleetOf(tenant("acme", configMap("a", "2")), retired("globex"), tenant("initech", claim("x"))))
			expect(t, "old bytes", second.Plans[0].Changes[0].Old, twoTenants("1").Files[0].Data)
			expect(t, "files", c.files(), []string{".fleetgen/shop.index", "acme/configmap-a.yaml", "hydrator.metadata", "initech/persistentvolumeclaim-x.yaml"})
			expect(t, "commit", c.git("log", "-1", "--format=%P|%an%n%B", "rendered"), first.Commit+"|Release Bot\n"+
				"Render shop from "+git.Short(source)+": add initech; change acme; remove globex\n\n"+
				"Add 1 tenant:\n  initech\n\nChange 1 tenant:\n  acme\n\nRemove 1 tenant:\n  globex\n\n"+
				"Fleetgen-Fleet: shop\nFleetgen-Source: "+source)
			expect(t, "metadata", c.git("show", "rendered:hydrator.metadata"), "{\n  \"drySha\": \""+source+"\"\n}")
			expect(t, "refs", c.git("for-each-ref", "--format=%(refname)"), "refs/heads/main\nrefs/heads/rendered")
			c.git("fsck", "--strict")

			old, err := ReadCommit(t.Context(), c.open(), "rendered", "rendered~", "shop")
			must(t, err)
			expect(t, "earlier tenants", names(old.Tenants()), []string{"acme", "globex"})
		})
	}
}

func TestBranchIgnoresTheWorkTreeAndItsSettings(t *testing.T) {
	c := newSource(t)
	c.commit(".gitignore", "/acme\n.fleetgen\n")
	c.commit(".gitattributes", "configmap-* text eol=crlf ident filter=upper\n")
	c.git("config", "filter.upper.clean", "tr a-z A-Z")
	c.git("config", "core.autocrlf", "true")
	writeFile(t, c.dir, "tenants/staged.yaml", "")
	c.git("add", "tenants")
	writeFile(t, c.dir, "tenants/acme.yaml", "") // a new time stamp, which a plain git status would record
	outsideGit := func() map[string]string {
		all := contents(t, c.dir)
		for path := range all {
			if strings.HasPrefix(path, ".git/") && path != ".git/index" && path != ".git/HEAD" {
				delete(all, path)
			}
		}
		return all
	}
	want, result := outsideGit(), twoTenants("1")
	result.Files[0].Data = []byte("a: $Id: x $\r\nb: 1")
	c.publish(Branch{}, result)
	expect(t, "work tree and index", outsideGit(), want)
	expect(t, "blob", c.git("cat-file", "blob", "rendered:acme/configmap-a.yaml"), string(result.Files[0].Data))
	if header := c.git("show", "rendered:.fleetgen/shop.index"); !strings.Contains(header, `"dirty":true}`) {
		t.Errorf("the index does not admit to uncommitted changes: %s", header)
	}
}

func TestBranchKeepsWhatIsNotItsOwn(t *testing.T) {
	c, blog := newSource(t), named("blog", fleetOf(tenant("acme", configMap("blog", "1"))))
	c.publish(Branch{}, twoTenants("1"))
	c.git("switch", "rendered")
	c.commit("README.md", "generated")
	c.commit("acme/configmap-mine.yaml", "mine")
	c.commit("acme/configmap-a.yaml", "edited by hand")
	c.git("switch", "main")

	outcome, err := c.try(Branch{}, selection(tenant("acme", configMap("mine", "1"))))
	refused(t, outcome, err, "does not own acme/configmap-mine.yaml")
	outcome, err = c.try(Branch{}, selection(tenant("docs", claim("x")).at("README.md")))
	refused(t, outcome, err, "in the way at README.md")
	expect(t, "repairs", actions(c.publish(Branch{}, twoTenants("1")).Plans[0]), []string{"~acme/configmap-a.yaml"})

	c.commit("tenants/acme.yaml", "# changed")
	c.publish(Branch{}, blog)
	c.git("checkout", "HEAD~")
	expect(t, "a commit for the other fleet's metadata", c.publish(Branch{}, twoTenants("1")).Committed, false)
	c.publish(Branch{}, fleetOf(retired("acme"), retired("globex")))
	expect(t, "files", c.files(), []string{
		".fleetgen/blog.index", ".fleetgen/shop.index", "README.md", "acme/configmap-blog.yaml", "acme/configmap-mine.yaml", "hydrator.metadata",
	})
}

func TestFleetInASubfolder(t *testing.T) {
	top := newSource(t)
	top.commit("apps/[shop]/tenants/acme.yaml", "")
	top.commit("apps/[shop]/schema/app.cue", "")
	remote := top.newRemote()
	writeFile(t, top.dir, "tenants/of-another-fleet.yaml", "")
	c := checkout{t, filepath.Join(top.dir, "apps", "[shop]")}
	c.publish(Branch{Push: true}, twoTenants("1"))
	expect(t, "files", remote.files(), twoTenantFiles)
	expect(t, "a second commit", c.publish(Branch{Push: true}, twoTenants("1")).Committed, false)
	writeFile(t, c.dir, "tenants/new.yaml", "")
	outcome, err := c.try(Branch{Push: true}, twoTenants("1"))
	refused(t, outcome, err, "uncommitted changes: tenants/new.yaml")
}

func TestBranchBeforeTheFirstCommit(t *testing.T) {
	c := checkout{t, t.TempDir()}
	c.git("init", "-b", "main")
	c.publish(Branch{}, twoTenants("1"))
	expect(t, "files", c.files(), twoTenantFiles[:4])
}

func TestUnfitBranchIsRefused(t *testing.T) {
	c := newSource(t)
	c.git("branch", "feature")
	c.publish(Branch{}, twoTenants("1"))
	c.git("worktree", "add", filepath.Join(t.TempDir(), "tree"), "rendered")
	refs := c.git("for-each-ref")
	for name, words := range map[string]string{"main": "is checked out", "rendered": "is checked out", "feature": "holds the fleet's source"} {
		outcome, err := c.try(Branch{Name: name}, twoTenants("2"))
		refused(t, outcome, err, words)
	}
	for _, name := range []string{"--force", "-d", "a..b", "a b", "a\nb", "HEAD", "@{-1}", "a:b", "refs/heads/x", "r*"} {
		if _, err := c.try(Branch{Name: name}, twoTenants("2")); err == nil || !strings.Contains(err.Error(), "not a valid branch name") {
			t.Errorf("%q: got %v", name, err)
		}
	}
	expect(t, "refs", c.git("for-each-ref"), refs)
}

func TestProcessCountIsFixed(t *testing.T) {
	count := func(tenants int) int {
		c, trace := newSource(t), filepath.Join(t.TempDir(), "trace")
		c.publish(Branch{}, largeFleet(t, tenants, "1"))
		t.Setenv("GIT_TRACE", trace)
		c.publish(Branch{}, largeFleet(t, tenants, "2"))
		t.Setenv("GIT_TRACE", "0")
		log, err := os.ReadFile(trace)
		must(t, err)
		// git itself unpacks a small import, in a process of its own.
		return strings.Count(string(log), "built-in: git") - strings.Count(string(log), "built-in: git unpack-objects")
	}
	if few, many := count(2), count(50); few != many || few == 0 {
		t.Errorf("%d processes for two tenants, and %d for fifty", few, many)
	}
}
