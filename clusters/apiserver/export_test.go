package apiserver

import "github.com/kubeskew/kubeskew/clusters"

// UsePorts replaces the back end's source of ports.
func UsePorts(b clusters.Backend, next func() (int, error)) { b.(*backend).freePort = next }

// KillServer ends the server behind the cluster's back.
func KillServer(c clusters.Cluster) { c.(*cluster).server.Stop(0) }
