package judge_test

import (
	"testing"

	"github.com/kubeskew/kubeskew/framework/record"
	"github.com/kubeskew/kubeskew/framework/result"
)

func TestDeployers(t *testing.T) { judgeRows(t, deployerRows) }

const seconds = sleepPath + ".seconds"

var deployerRows = []row{
	{
		name: "an install must store what the manifest has",
		tell: func(s *story) { s.begin(deployer).batch(sidecar).handle(done, s.fault(dropSidecar)) },
		ask:  sidecar, want: fails(result.Lost, sidecarPath).by("typed-put", ""), twin: passes,
	},
	{
		name: "an upgrade must store a new value",
		tell: func(s *story) {
			s.begin(deployer).batch(sleep).install().upgrade(seconds, 21, "", done, set(seconds, either(s, 20, 21))).settle()
		},
		ask: sleep, want: fails(result.Changed, seconds).in(result.Edited).by("stale-copy", "Apply on the server side"), twin: passes,
	},
	{
		name: "an upgrade must remove what the manifest no longer has",
		tell: func(s *story) {
			s.begin(deployer).batch(appArmor).install().upgrade(appArmorPath, nil, "", either(s, done, dropAppArmor)).settle()
		},
		ask: appArmor, want: fails(result.Changed).in(result.Edited).by("stale-copy", ""), twin: passes,
	},
	{
		name: "a clean exit with nothing deployed is no pass",
		tell: func(s *story) {
			control := s.start(deployer).control()
			s.add(record.Event{Step: &record.Step{Fixture: control.name, Action: record.RunTool,
				Manifest: control.content, Wanted: control.content}})
			control.triggered().settle()
		},
		ask: plain, want: neverActed.saying("is not there"),
	},
	{
		name: "an upgrade that fails on the control too blames no field",
		tell: func(s *story) {
			s.start(deployer).control().install().upgrade(image, "pause", "cannot upgrade").settle()
			s.batch(sleep).install().upgrade(seconds, 21, "cannot upgrade").settle()
		},
		ask: sleep, want: unsure(result.NoControl),
	},
}
