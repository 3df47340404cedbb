# protobuf's lite runtime finds fields by name, and the client finds request ids by name.
-keepclassmembers class example.cardhall.v1.** extends com.google.protobuf.GeneratedMessageLite { <fields>; }
-keepclassmembers class example.cardhall.v1.** { *** getRequestId(); *** setRequestId(...); }
