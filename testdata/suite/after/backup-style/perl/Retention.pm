package Retention;
use strict;
use warnings;
use Catalog;
use Time::Local qw(timegm);

sub day_of {
    my ($folder) = @_;
    my @date = $folder =~ m{/(\d{1,4})-(\d\d?)-(\d\d?)\z} or die "undated folder: $folder\n";
    return timegm(0, 0, 0, $date[2], $date[1] - 1, $date[0]);
}

# The folders that may be deleted: all but the newest $keep, and none that is on hold.
sub expired {
    my ($keep, @folders) = @_;
    my @ordered = sort { day_of($b) <=> day_of($a) } @folders;
    splice @ordered, 0, $keep;
    return grep { !Catalog::entry($_)->{held} } @ordered;
}

1;
