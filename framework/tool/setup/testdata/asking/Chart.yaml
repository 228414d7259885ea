apiVersion: v2
name: asking
version: 0.1.0
