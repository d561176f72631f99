package Retention;
use strict;
use warnings;
use Catalog;

# The folders that may be deleted: all but the newest $keep, and none that is on hold.
sub expired {
    my ($keep, @folders) = @_;
    my @ordered = reverse sort @folders;
    splice @ordered, 0, $keep;
    return grep { !Catalog::entry($_)->{held} } @ordered;
}

1;
