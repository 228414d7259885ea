package process

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
)

// Our ports lie below those that kernels give to outgoing connections, which
// could take one before its owner binds it.
const (
	firstPort = 20000
	portCount = 10000
)

// claims holds one idle UDP socket for each TCP port handed out, portCount
// below it. It is a lock that all our processes see, and that dies with us.
var claims struct {
	sync.Mutex
	sockets []*net.UDPConn
}

// FreePort returns a loopback TCP port that is free, and that no kubeskew
// process hands out again while this one lives.
func FreePort() (port int, err error) {
	for range 200 {
		port = firstPort + rand.IntN(portCount)
		if err = claimPort(port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("no free loopback port: %w", err)
}

func claimPort(port int) error {
	loopback := net.IPv4(127, 0, 0, 1)
	claim, err := net.ListenUDP("udp4", &net.UDPAddr{IP: loopback, Port: port - portCount})
	if err != nil {
		return err
	}
	probe, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: loopback, Port: port})
	if err != nil {
		claim.Close()
		return err
	}
	claims.Lock()
	defer claims.Unlock()
	claims.sockets = append(claims.sockets, claim)
	return probe.Close()
}
