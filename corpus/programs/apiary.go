// The program behind the corpus's goroutine dumps and Go's text profiles.
//
//	apiary FOLDER         writes NAME.txt (debug=1) and NAME.pb.gz of each profile, and dump.txt (debug=2)
//	apiary FOLDER panic   panics instead
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

type Hive struct{ door sync.Mutex }

var combs [][]byte

//go:noinline
func (h *Hive) Enter() { h.door.Lock() }

//go:noinline
func rest(bell chan int) { <-bell }

//go:noinline
func carry[T any](to chan T, load T) { to <- load }

//go:noinline
func spiral(turns int, bell chan int) {
	if turns == 0 {
		rest(bell)
	} else {
		spiral(turns-1, bell)
	}
}

//go:noinline
func buildCombs(count, size int) {
	for i := 0; i < count; i++ {
		combs = append(combs, make([]byte, size))
	}
}

//go:noinline
func jostle() {
	var door sync.Mutex
	var bees sync.WaitGroup
	for bee := 0; bee < 3; bee++ {
		bees.Add(1)
		go func() {
			for i := 0; i < 20; i++ {
				door.Lock()
				time.Sleep(time.Millisecond)
				door.Unlock()
			}
			bees.Done()
		}()
	}
	bees.Wait()
}

func write(profile, name string, debug int) {
	file, _ := os.Create(os.Args[1] + "/" + name)
	pprof.Lookup(profile).WriteTo(file, debug)
	file.Close()
}

func main() {
	runtime.SetMutexProfileFraction(5)
	runtime.SetBlockProfileRate(1)
	buildCombs(100, 100000)
	jostle()
	bell := make(chan int)
	hive := new(Hive)
	hive.Enter()
	for i := 0; i < 3; i++ {
		go rest(bell)
	}
	go hive.Enter()
	go carry(make(chan string), "nectar")
	go spiral(120, bell)
	pprof.Do(context.Background(), pprof.Labels("field", "clover"), func(context.Context) { go rest(bell) })
	time.Sleep(100 * time.Millisecond)
	if len(os.Args) > 2 {
		panic("swarm")
	}
	runtime.GC()
	for _, profile := range []string{"heap", "goroutine", "mutex", "block"} {
		write(profile, profile+".txt", 1)
		write(profile, profile+".pb.gz", 0)
	}
	write("goroutine", "dump.txt", 2)
}
