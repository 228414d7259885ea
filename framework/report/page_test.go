//go:build e2e

package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubeskew/kubeskew/framework/diagnosis"
	rt "github.com/kubeskew/kubeskew/framework/result/resulttest"
)

const sleepCommand = "kubeskew run 'my widget.yaml' --k8s 1.30 --checks preserve.prestop-sleep --kinds Deployment --watch 0s --out kubeskew-rerun"

func expectQuiet(g Gomega, b *browser) {
	g.Expect(b.eventsOf("Network.requestWillBeSent")).To(HaveLen(1), "the page loads only itself")
	g.Expect(b.eventsOf("Runtime.exceptionThrown")).To(BeEmpty())
	g.Expect(b.eventsOf("Log.entryAdded")).To(BeEmpty(), "the page keeps to its own content policy")
}

func TestAMaintainerCanActOnThePage(t *testing.T) {
	r, b := onTwoBackEnds(t), startBrowser(t)
	address := b.openIn(r.Folder, render(t, r, "html"))
	for _, size := range [][2]int{{390, 700}, {1280, 800}} {
		for _, story := range []struct {
			name string
			tell func(Gomega, *browser)
		}{
			{"the first screen has the lost fields", seesTheLostFields},
			{"the keyboard goes to a finding", readsAFinding},
			{"a cell leads to its request, manifest, log and finding", followsACell},
			{"a cell closes, and the next one starts at its top", closesACell},
			{"filters have an address, and can be cleared", filtersTheTable},
			{"the versions stay in view", scrollsTheTable},
		} {
			t.Log("at", size, story.name)
			b.resize(size[0], size[1])
			b.visit(address)
			story.tell(NewWithT(t), b)
		}
	}
}

// eventually waits for an expression, as the browser moves through its history in its own time.
func eventually(g Gomega, b *browser, expression string) AsyncAssertion {
	return g.Eventually(b.eval, "30s").WithArguments(expression)
}

const (
	cellIsOpen = `document.getElementById("cell").open`
	// sleepOn131 is in the ninth column, after the row's heading.
	sleepOn131 = `[data-row="1"] td:nth-child(10) button`
)

func seesTheLostFields(g Gomega, b *browser) {
	g.Expect([]bool{b.onScreen("h1"), b.onScreen("#index .title"), b.onScreen(".fields li:nth-child(3)")}).To(HaveEach(true))
	g.Expect(b.eval("document.documentElement.scrollWidth <= innerWidth")).To(Equal("true"))
	g.Expect(b.textOf(".fields li")).To(MatchRegexp(`^lifecycle.preStop.sleep\s+FAIL 1.30-1.34`))
	g.Expect(b.textOf("#index")).To(MatchRegexp(`(?s)FAIL .*refuse.*KNOWN FAILURE .*dropped.*old 1.23-1.34`))
	g.Expect(b.textOf("#left-out")).To(And(ContainSubstring("CronJob"), ContainSubstring("1.35-")))
	g.Expect(b.textOf("#baseline + p + dl")).To(MatchRegexp(`(?s)still fails.*field-000.*fixed.*field-001`))

	g.Expect(b.textOf("#index")).NotTo(ContainSubstring("field-019"))
	b.click("#index summary")
	g.Expect(b.textOf("#index")).To(ContainSubstring("field-019"))
	b.click("article .more summary")
	g.Expect(b.textOf("article")).To(ContainSubstring("preserve.field-019"))

	b.click(".fields a")
	eventually(g, b, cellIsOpen).Should(Equal("true"))
	g.Expect(b.textOf("#cell-title")).To(Equal("preserve.prestop-sleep on Kubernetes 1.30"))
	g.Eventually(b.onScreen, "30s").WithArguments("dialog .missing").Should(BeTrue())
	b.press("Escape")
	eventually(g, b, "location.hash").Should(BeEmpty())
	g.Expect(b.onScreen(".fields a")).To(BeTrue(), "the reader is where they were")
	expectQuiet(g, b)
}

func readsAFinding(g Gomega, b *browser) {
	b.eval(`document.querySelector("header a[href='#checks']").focus()`)
	b.press("Tab", "Enter")
	g.Expect(b.eval("location.hash")).To(Equal("#fail-lost-typed-put"))
	b.press("Tab", "Tab", "Enter")
	g.Eventually(b.textOf, "30s").WithArguments(".copy").Should(Equal("Copied"))
	g.Expect(b.eval("navigator.clipboard.readText()")).To(Equal(sleepCommand))
	g.Expect(b.textOf("article")).To(And(
		ContainSubstring(diagnosis.MechanismNamed("typed-put").Meaning),
		ContainSubstring("<img src=x>"),
		MatchRegexp(`(?s)Stored.*The object had.*Left`),
	))
	b.eval(`document.querySelector("article .request").scrollIntoView()`)
	g.Expect(b.onScreen("article .missing")).To(BeTrue())
	g.Expect(b.visible("article .request")).To(Equal(b.visible("article:not([id^=inconclusive])")), "however many there are")
	g.Expect(b.textOf("[id$=future]")).To(ContainSubstring(aboutFutureField))
	g.Expect(b.textOf("main")).To(ContainSubstring(labelMeanings["owns"]))
	expectQuiet(g, b)
}

func followsACell(g Gomega, b *browser) {
	b.click(sleepOn131)
	g.Eventually(b.onScreen, "30s").WithArguments("dialog .missing").Should(BeTrue())
	g.Expect(b.textOf("dialog .missing")).To(ContainSubstring(`sleep: {"seconds":20}`))
	g.Expect(b.textOf("dialog .request")).To(MatchRegexp(`(?s)"name": "app".*\d+ lines.*153\s+"preStop": \{\}`))
	g.Expect(b.textOf("dialog .links")).To(ContainSubstring("tool.log is empty"))
	b.click("dialog .manifest summary")
	g.Expect(b.textOf("dialog pre")).To(Equal("# For 1.31\nname: kubeskew-repro"))

	b.click(".entry + .entry summary")
	g.Eventually(b.onScreen, "30s").WithArguments(".entry + .entry .missing").Should(BeTrue(), "the Pod has its own request")

	b.click("dialog .links a")
	eventually(g, b, cellIsOpen).Should(Equal("false"))
	g.Expect(b.onScreen("#fail-lost-typed-put h2")).To(BeTrue())
	b.eval("history.back()")
	eventually(g, b, cellIsOpen).Should(Equal("true"))
	expectQuiet(g, b)

	on132 := strings.Replace(b.eval("location.href"), "1.31", "1.32", 1)
	for file, text := range map[string]string{".json": `"kind": "Deployment"`, "tool.log": "widget is ready"} {
		b.visit(on132)
		b.follow(`dialog a[href$="` + file + `"]`)
		g.Expect(b.textOf("body")).To(ContainSubstring(text))
	}
}

func closesACell(g Gomega, b *browser) {
	for how, leave := range map[string]func(){
		"Close":        func() { b.click("#close") },
		"Escape":       func() { b.press("Escape") },
		"Back":         func() { b.eval("history.back()") },
		"the backdrop": func() { b.clickAt(2, 2) },
	} {
		b.click(sleepOn131)
		g.Eventually(b.onScreen, "30s").WithArguments("dialog .missing").Should(BeTrue(), how)
		g.Expect(b.onScreen("dialog .links")).To(BeTrue(), how)
		b.eval(`document.getElementById("cell-entries").scrollTop = 1e6`)
		g.Expect([]bool{b.onScreen("dialog .links"), b.onScreen("#close")}).To(Equal([]bool{false, true}), how)
		leave()
		eventually(g, b, cellIsOpen+" + location.hash").Should(Equal("false"), how)
		g.Expect(b.onScreen(sleepOn131)).To(BeTrue(), how)
	}
	expectQuiet(g, b)
}

func filtersTheTable(g Gomega, b *browser) {
	b.choose("outcome", "known")
	b.click("#matrix button.known")
	b.visit(b.eval("location.href"))
	g.Expect(b.textOf("#cell-title")).To(Equal("preserve.field-000 on Kubernetes 1.23"))
	g.Expect(b.visible("[data-row]")).To(Equal("1"))
	b.press("Escape")
	eventually(g, b, "location.hash").Should(Equal("#outcome=known"))

	b.click("#index a")
	g.Eventually(b.visible, "30s").WithArguments("[data-row]").Should(Equal("152"))
	b.eval("history.back()")
	g.Eventually(b.visible, "30s").WithArguments("[data-row]").Should(Equal("1"))
	g.Expect(b.eval(`document.getElementById("outcome").value`)).To(Equal("known"))

	b.choose("kind", "Pod")
	b.choose("text", "nothing has this")
	b.click("#clear")
	g.Expect([]string{b.visible("[data-row]"), b.eval("location.hash")}).To(Equal([]string{"152", "#checks"}))
}

func scrollsTheTable(g Gomega, b *browser) {
	const lastRow = "tbody:last-child [data-row]:last-child"
	b.eval(`document.querySelector('#matrix ` + lastRow + ` td:last-child').scrollIntoView()`)
	b.eval("scrollTo(0, 1e9)")
	g.Expect(b.onScreen("#versions th:last-child")).To(BeTrue())
	g.Expect(b.onScreen(".bands th:last-child span")).To(BeTrue(), "and so does their back end")
	g.Expect(b.onScreen("#matrix " + lastRow + " th")).To(BeTrue())
}

func TestTheTableOfChecks(t *testing.T) {
	g, b := NewWithT(t), startBrowser(t)
	page := render(t, large(), "html")
	g.Expect(len(page)).To(BeNumerically("<", 2<<20))
	b.open(page)
	g.Expect(b.textOf("h1")).To(Equal("FAIL widget failed 41 checks on Kubernetes 1.23-1.34."))
	g.Expect(b.visible("[data-row]")).To(Equal("152"))
	g.Expect(b.eval(`(e => e.scrollHeight - e.clientHeight)(document.getElementById("grid"))`)).To(Equal("0"), "the table does not take the wheel")

	t.Log("a click explains a cell")
	b.click("#matrix button.fail")
	g.Expect(b.textOf("dialog")).To(And(
		HavePrefix("preserve.prestop-sleep on Kubernetes 1.30"),
		ContainSubstring("- spec.template.spec.prestop-sleep: 5"),
		ContainSubstring("PUT /apis/apps/v1"),
		ContainSubstring("Send a strategic merge patch."),
		ContainSubstring(sleepCommand+"\nCopy command"),
	))
	b.click("#close")
	eventually(g, b, "location.hash").Should(BeEmpty())

	t.Log("the keyboard reaches any cell, and comes back to it")
	b.click("#text")
	b.press("Tab", "ArrowDown", "End", "ArrowLeft", "Enter")
	g.Expect(b.textOf("#cell-title")).To(Equal("preserve.field-000 on Kubernetes 1.33"))
	b.press("Escape")
	eventually(g, b, cellIsOpen+" + location.hash").Should(Equal("false"))
	g.Expect(b.eval("document.activeElement.ariaLabel")).To(Equal("preserve.field-000 on 1.33: failed"))

	t.Log("filters narrow the table, and hide no finding")
	findings := b.visible("article")
	b.choose("outcome", "pass")
	g.Expect([]string{b.visible("button.fail"), b.visible("button.inconclusive"), b.visible("article")}).To(Equal([]string{"0", "0", findings}))
	g.Expect(b.visible("[data-row]")).NotTo(Equal("0"))
	b.choose("outcome", "inconclusive")
	g.Expect(b.visible("[data-row]")).To(Equal("1"))
	b.choose("kind", "Job")
	g.Expect(b.visible("[data-row]")).To(Equal("0"))
	b.choose("outcome", "")
	g.Expect(b.visible("button.inconclusive")).To(Equal("0"))
	b.choose("text", "Spec.Field-039")
	g.Expect(b.visible("[data-row]")).To(Equal("1"))

	t.Log("dark on screen, and light on paper")
	background := func() string { return b.eval("getComputedStyle(document.body).backgroundColor") }
	dark := []params{{"name": "prefers-color-scheme", "value": "dark"}}
	b.call("Emulation.setEmulatedMedia", params{"features": dark}, nil)
	g.Expect(background()).To(Equal("rgb(13, 17, 23)"))
	b.call("Emulation.setEmulatedMedia", params{"media": "print", "features": dark}, nil)
	g.Expect(background()).To(Equal("rgb(255, 255, 255)"))
	b.call("Emulation.setEmulatedMedia", nil, nil)
	expectQuiet(g, b)

	t.Log("a pass says at the top which versions it left out")
	b.open(render(t, rt.Report(rt.Small("1.30")), "html"))
	g.Expect(b.textOf("#left-out")).To(ContainSubstring("1.23-1.29, 1.31-1.34\n1.35-"))

	t.Log("a check that passed is found by its field, however that is written")
	for _, path := range []string{"lifecycle.preStop.sleep", rt.SleepField, "spec.template.spec.containers[name=app].lifecycle"} {
		b.choose("text", path)
		g.Expect(b.visible("[data-row]")).To(Equal("1"), path)
		g.Expect(b.textOf("[data-row]:not([hidden]) code")).To(Equal(rt.Sleep), path)
	}

	t.Log("hostile text stays text")
	b.open(render(t, rt.HostileReport(), "html"))
	b.click("#matrix button.fail")
	g.Expect(b.textOf("dialog")).To(ContainSubstring("</script><img src=x"))
	g.Expect(b.eval("document.images.length")).To(Equal("0"))
	g.Expect(b.eval("document.title")).To(HavePrefix("FAIL: "))
	expectQuiet(g, b)
}
