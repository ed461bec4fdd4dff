#!/bin/sh
exec ./opconform check reference --require '*'
