<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kubeskew: widget" tests="1" failures="0" errors="0" time="4.890">
  <testsuite name="Kubernetes 1.30 (apiserver, gates all)" tests="1" failures="0" errors="0" time="4.830" skipped="0">
    <properties>
      <property name="level" value="partial (only Service tested)"></property>
      <property name="not tried" value="kinds: Pod, Deployment, ReplicaSet, StatefulSet, DaemonSet, ReplicationController, Job, CronJob&#xA;checks outside plain"></property>
      <property name="situations" value="tried, and the tool made writes: created"></property>
    </properties>
    <testcase name="preserve.plain" classname="kubeskew.apiserver-1_30-gates-all"></testcase>
  </testsuite>
</testsuites>
